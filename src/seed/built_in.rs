//! The attributes that Seed itself gives a meaning, and the types that its apps insist on.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltIn {
    Text,
    /// Text that names an image, usually as `ipfs://<cid>`.
    Image,
    Boolean,
    Map,
    OneOf(&'static [&'static str]),
}

const ATTRIBUTES: [(BuiltIn, &[&str]); 8] = [
    (
        BuiltIn::Text,
        &[
            "name",
            "summary",
            "siteUrl",
            "agentServerUrl",
            "displayAuthor",
            "displayPublishTime",
            "importCategories",
            "importTags",
            "attributesSchema",
            "childAttributesSchema",
            "schema",
            "childrenSchema",
            "schemaDefinition",
            "type",
            "html",
            "inputSchema",
            "outputSchema",
            "appEnvironmentUrl",
            "homePage",
            "code",
            "source",
            "tool",
            "input",
            "publicConfigSchema",
            "privateConfigSchema",
        ],
    ),
    (BuiltIn::Image, &["icon", "cover", "thumbnail", "seedExperimentalLogo"]),
    (
        BuiltIn::Boolean,
        &[
            "showOutline",
            "showActivity",
            "enabled",
            "showConversations",
            "showDocumentBrowser",
            "showCollectionControls",
        ],
    ),
    (BuiltIn::Map, &["theme", "spaceAgents", "publicConfig"]),
    (BuiltIn::OneOf(&["Seed/Experimental/Newspaper", ""]), &["layout"]),
    (BuiltIn::OneOf(&["S", "M", "L"]), &["contentWidth"]),
    (BuiltIn::OneOf(&["Group", "Ordered", "Unordered", "Blockquote", "Grid"]), &["childrenType"]),
    (BuiltIn::OneOf(&["UpdatedFirst", "CreatedFirst"]), &["seedExperimentalHomeOrder"]),
];

impl BuiltIn {
    /// The names of the top-level ones.
    pub fn keys() -> impl Iterator<Item = &'static str> {
        ATTRIBUTES.iter().flat_map(|(_, keys)| keys.iter().copied())
    }

    /// The type of the attribute at `path`, if it is one of Seed's.
    pub fn at(path: &[&str]) -> Option<Self> {
        match path {
            ["theme", "headerLayout"] => Some(Self::OneOf(&["Center", ""])),
            [key] => ATTRIBUTES.iter().find(|(_, keys)| keys.contains(key)).map(|(kind, _)| *kind),
            _ => None,
        }
    }
}

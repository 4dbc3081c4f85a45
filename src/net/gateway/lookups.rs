//! Single questions to a gateway, and publishing.

use ipld_core::ipld::Ipld;
use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::value::RawValue;

use super::{
    Gateway, GatewayError,
    events::IdObject,
    reply::{ListReply, read},
};
use crate::{
    catalogue::Claim,
    seed::{Blob, Cid, DocId, File, Principal, Version},
};

/// A gateway's answer about one path.
#[derive(Clone, Debug)]
pub struct Resource {
    pub claim: Claim,
    /// The version that it shows there.
    pub version: Option<Version>,
}

#[derive(Deserialize)]
struct Rendered {
    version: Version,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ResourceReply {
    #[serde(rename = "type")]
    kind: String,
    redirect_target: Option<Box<RawValue>>,
    document: Option<Box<RawValue>>,
    message: Option<String>,
}

/// What a site serves at [`Self::PATH`]. It is the site's own claim.
#[derive(Deserialize)]
pub struct SiteConfig {
    #[serde(rename = "registeredAccountUid")]
    pub space: Principal,
}

impl SiteConfig {
    pub const PATH: &str = "/hm/api/config";
}

#[derive(Deserialize)]
pub(super) struct Item {
    pub(super) id: Cid,
    delegate: Option<Principal>,
}

#[derive(Serialize)]
struct Upload {
    blobs: Vec<UploadedBlob>,
}

#[derive(Serialize)]
struct UploadedBlob {
    cid: String,
    data: Ipld,
}

impl Gateway {
    pub async fn resource(&self, id: &DocId) -> Result<Resource, GatewayError> {
        let bare = |claim| Ok(Resource { claim, version: None });
        let reply: ResourceReply = match self.get("Resource", &[("id", &id.to_string())]).await {
            Err(GatewayError::NotFound) => return bare(Claim::Unknown),
            Err(GatewayError::Refused("permission_denied")) => return bare(Claim::Private),
            reply => reply?,
        };
        let denied = reply.message.is_some_and(|text| text.starts_with("[permission_denied]"));
        let claim = match reply.kind.as_str() {
            "document" => Claim::Document,
            "tombstone" => Claim::Deleted,
            "redirect" => {
                let target = reply.redirect_target.and_then(|raw| read::<IdObject>(&raw).ok());
                Claim::Redirect(target.map(|target| target.id))
            }
            "error" if denied => Claim::Private,
            _ => Claim::Unknown,
        };
        let rendered = reply.document.and_then(|raw| read::<Rendered>(&raw).ok());
        Ok(Resource { claim, version: rendered.map(|rendered| rendered.version) })
    }

    /// The Capabilities that a space's owner is said to have signed for a path, with their delegates.
    pub async fn capabilities(&self, id: &DocId) -> Result<Vec<(Cid, Principal)>, GatewayError> {
        let items = self.list("ListCapabilities", "capabilities", id).await?;
        Ok(items.filter_map(|item| Some((item.id, item.delegate?))).collect())
    }

    /// The Changes that a document is said to consist of, so that a long chain can be fetched at once.
    pub async fn changes(&self, id: &DocId) -> Result<Vec<Cid>, GatewayError> {
        Ok(self.list("ListChanges", "changes", id).await?.map(|item| item.id).collect())
    }

    pub async fn site_config(&self) -> Result<SiteConfig, GatewayError> {
        self.get_plain(SiteConfig::PATH, &[]).await
    }

    /// Has the gateway ask its peers for a document. It returns before they answer.
    pub async fn discover(&self, id: &DocId) -> Result<(), GatewayError> {
        let (space, path) = (id.space.to_string(), id.path.as_str().trim_start_matches('/'));
        self.get::<IgnoredAny>("DiscoveryStatus", &[("uid", &space), ("path", path)])
            .await
            .map(drop)
    }

    /// Sends files and then blobs, in order. Success means stored, not visible.
    pub async fn publish(&self, blobs: &[Blob], files: &[File]) -> Result<(), GatewayError> {
        let files = files.iter().map(|file| (file.cid.to_string(), file.bytes.clone()));
        let all =
            files.chain(blobs.iter().map(|blob| (blob.cid().to_string(), blob.bytes().to_vec())));
        let upload = Upload {
            blobs: all.map(|(cid, bytes)| UploadedBlob { cid, data: bytes.into() }).collect(),
        };
        self.post::<IgnoredAny>("PublishBlobs", &upload).await.map(drop)
    }

    pub(super) async fn list(
        &self,
        endpoint: &str,
        key: &str,
        id: &DocId,
    ) -> Result<impl Iterator<Item = Item> + use<>, GatewayError> {
        let reply: ListReply = self.get(endpoint, &[("targetId", &id.to_string())]).await?;
        Ok(reply.items(key, "id")?.into_iter())
    }
}

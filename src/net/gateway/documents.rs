//! `QueryDocuments`: the documents that a gateway says it holds.

use serde::{Deserialize, Serialize, de::IgnoredAny};

use super::{ChangeTag, Gateway, GatewayError, Hints, Pager, events::IdObject, reply::ListReply};
use crate::seed::{DocId, DocPath, Principal, Value, Version};

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum DocumentFilter {
    And { filters: Vec<DocumentFilter> },
    Or { filters: Vec<DocumentFilter> },
    Exists { key: &'static str },
    SpaceMatch { space: Principal },
    PathMatch { path: DocPath },
}

#[derive(Clone, Debug)]
pub struct Row {
    pub id: DocId,
    pub version: Option<Version>,
    pub hints: Hints,
    pub has_comments: bool,
    pub tag: ChangeTag,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Request<'a> {
    filter: &'a DocumentFilter,
    page_size: usize,
    #[serde(skip_serializing_if = "String::is_empty")]
    page_token: String,
}

/// An item of `ListAccounts` or of `Query`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Member {
    id: IdObject,
    metadata: Option<Hints>,
    version: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    account: Principal,
    path: Option<DocPath>,
    metadata: Option<Hints>,
    version: Option<String>,
    generation_info: Option<Value>,
    activity_summary: Option<Activity>,
    redirect_info: Option<IgnoredAny>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Activity {
    comment_count: Option<Value>,
    latest_comment_id: Option<Value>,
    latest_comment_time: Option<Value>,
}

impl Gateway {
    /// The next page of matches. An older gateway gives [`GatewayError::NotFound`].
    pub async fn documents(
        &self,
        filter: &DocumentFilter,
        pager: &mut Pager,
    ) -> Result<Option<Vec<Row>>, GatewayError> {
        let fetch = |page_token, page_size| async move {
            let reply: ListReply =
                self.post("QueryDocuments", &Request { filter, page_size, page_token }).await?;
            let reply = reply.unwrapped()?;
            let rows =
                reply.items("documents", "account")?.into_iter().filter_map(Listed::into_row);
            Ok((rows.collect(), reply.next_page()?))
        };
        pager.next(|row: &Row| &row.id, fetch).await
    }

    /// Every space that the gateway knows.
    pub async fn spaces(&self) -> Result<Vec<Principal>, GatewayError> {
        let reply: ListReply = self.get("ListAccounts", &[]).await?;
        Ok(reply.items("accounts", "id")?.iter().map(|home: &Member| home.id.id.space).collect())
    }

    /// A space's documents, on a gateway without `QueryDocuments`. One ill-typed attribute fails
    /// the whole list.
    pub async fn documents_in(&self, space: Principal) -> Result<Vec<Row>, GatewayError> {
        let includes =
            serde_json::json!([{ "space": space, "path": "", "mode": "AllDescendants" }]);
        let reply: ListReply = self.get("Query", &[("includes", &includes.to_string())]).await?;
        let row = |Member { id, metadata, version }| Row {
            id: id.id,
            version: version.as_deref().and_then(|version| version.parse().ok()),
            hints: metadata.unwrap_or_default(),
            has_comments: true,
            tag: ChangeTag::of(&version),
        };
        Ok(reply.items("results", "id")?.into_iter().map(row).collect())
    }
}

impl Listed {
    /// A republished path holds no document of its own.
    fn into_row(self) -> Option<Row> {
        let Activity { comment_count, latest_comment_id, latest_comment_time } =
            self.activity_summary.unwrap_or_default();
        let state = (
            &self.version,
            self.generation_info,
            &comment_count,
            latest_comment_id,
            latest_comment_time,
        );
        self.redirect_info.is_none().then(|| Row {
            id: DocId { space: self.account, path: self.path.unwrap_or_default() },
            tag: ChangeTag::of(&state),
            version: self.version.as_deref().and_then(|version| version.parse().ok()),
            hints: self.metadata.unwrap_or_default(),
            has_comments: comment_count.as_ref().is_some_and(|count| *count != Value::Integer(0)),
        })
    }
}

//! What a query finds, for the API and the page alike.

use std::sync::Arc;

use super::{
    AppState,
    api::Problem,
    work::{Kind, SENTENCE_BYTES},
};
use crate::search::{IndexSnapshot, Matches, SearchError, View};

/// A name is answered at once. A sentence takes its turn, so that a flood of them delays nothing else.
pub(super) async fn matches(state: &AppState, view: &View, text: &str) -> Result<Matches, Problem> {
    let text = view.followed(text);
    if IndexSnapshot::is_brief(&text) {
        let reading = view.search.read(&text)?;
        if !state.meaning.is_needed(&reading) {
            return Ok(view.search.by_words(reading));
        }
    }
    let (index, meaning, text) =
        (Arc::clone(&view.search), Arc::clone(&state.meaning), text.into_owned());
    let find =
        async move { Ok::<_, SearchError>(meaning.matches(&index, &text, index.read(&text)?)) };
    Ok(state.limits.budgets.of(Kind::Sentence).run(SENTENCE_BYTES, find).await??)
}

//! Statements over many rows at once, since a round trip costs more than a row.

use std::{fmt::Display, str::FromStr};

use serde::de::DeserializeOwned;
use sqlx::{Any, AnyConnection, AssertSqlSafe, FromRow, any::AnyArguments, any::AnyRow};

use super::{Result, StoreError};
use crate::seed::{Cid, DocId, Timestamp};

/// Few sizes make few prepared statements.
const BATCH_SIZES: [usize; 4] = [64, 16, 4, 1];

#[derive(Clone, Debug)]
pub(super) enum Param {
    Integer(i64),
    Text(String),
    NullText,
    Bytes(Vec<u8>),
}

impl Param {
    pub(super) fn size(&self) -> usize {
        match self {
            Self::Integer(_) => size_of::<i64>(),
            Self::Text(text) => text.len(),
            Self::NullText => 0,
            Self::Bytes(bytes) => bytes.len(),
        }
    }
}

macro_rules! params {
    ($($value:expr),* $(,)?) => { [$($crate::store::sql::Param::from($value)),*] };
}
pub(super) use params;

macro_rules! param_from {
    ($($value:ident: $source:ty => $param:expr;)*) => {$(
        impl From<$source> for Param {
            fn from($value: $source) -> Self {
                $param
            }
        }
    )*};
}

param_from! {
    number: i64 => Self::Integer(number);
    time: Timestamp => Self::Integer(time.0);
    text: String => Self::Text(text);
    text: &str => Self::Text(text.to_owned());
    text: Option<String> => text.map_or(Self::NullText, Self::Text);
    id: &DocId => Self::Text(id.to_string());
    bytes: Vec<u8> => Self::Bytes(bytes);
    bytes: &[u8] => Self::Bytes(bytes.to_vec());
    cid: Cid => Self::Bytes(cid.to_bytes());
}

fn arguments(params: impl IntoIterator<Item = Param>) -> Result<AnyArguments> {
    use sqlx::Arguments;
    let mut arguments = AnyArguments::default();
    for param in params {
        match param {
            Param::Integer(number) => arguments.add(number),
            Param::Text(text) => arguments.add(text),
            Param::NullText => arguments.add(None::<String>),
            Param::Bytes(bytes) => arguments.add(bytes),
        }
        .map_err(sqlx::Error::Encode)?;
    }
    Ok(arguments)
}

pub(super) trait Record: for<'r> FromRow<'r, AnyRow> + Send + Unpin {}
impl<T: for<'r> FromRow<'r, AnyRow> + Send + Unpin> Record for T {}

pub(super) async fn select<T: Record, const N: usize>(
    db: &mut AnyConnection,
    sql: &'static str,
    params: [Param; N],
) -> Result<Vec<T>> {
    Ok(sqlx::query_as_with::<Any, T, _>(sql, arguments(params)?).fetch_all(db).await?)
}

/// Gives the number of rows changed.
pub(super) async fn execute<const N: usize>(
    db: &mut AnyConnection,
    sql: &'static str,
    params: [Param; N],
) -> Result<u64> {
    Ok(sqlx::query_with::<Any, _>(sql, arguments(params)?).execute(db).await?.rows_affected())
}

/// Runs `sql` with its `{}` replaced by a row of placeholders for each of `rows`, which suits
/// `VALUES {}`.
pub(super) async fn insert<const N: usize>(
    db: &mut AnyConnection,
    sql: &'static str,
    rows: Vec<[Param; N]>,
) -> Result<()> {
    for (sql, arguments) in batches(sql, rows, ("(", ")"))? {
        sqlx::query_with::<Any, _>(AssertSqlSafe(sql), arguments).execute(&mut *db).await?;
    }
    Ok(())
}

/// Runs `sql` with its `{}` replaced by a placeholder for each of `keys`, which suits `IN ({})`.
pub(super) async fn select_in<T: Record>(
    db: &mut AnyConnection,
    sql: &'static str,
    keys: Vec<Param>,
) -> Result<Vec<T>> {
    let mut records = Vec::new();
    for (sql, arguments) in batches(sql, keys.into_iter().map(|key| [key]).collect(), ("", ""))? {
        let query = sqlx::query_as_with::<Any, T, _>(AssertSqlSafe(sql), arguments);
        records.extend(query.fetch_all(&mut *db).await?);
    }
    Ok(records)
}

pub(super) async fn delete_in(
    db: &mut AnyConnection,
    sql: &'static str,
    keys: Vec<Param>,
) -> Result<()> {
    select_in::<()>(db, sql, keys).await.map(drop)
}

pub(super) fn keys<T: Into<Param>>(keys: impl IntoIterator<Item = T>) -> Vec<Param> {
    keys.into_iter().map(Into::into).collect()
}

/// Only placeholders enter the SQL text.
fn batches<const N: usize>(
    sql: &'static str,
    rows: Vec<[Param; N]>,
    (open, close): (&str, &str),
) -> Result<Vec<(String, AnyArguments)>> {
    let mut rows = rows.into_iter();
    let mut batches = Vec::new();
    while let Some(size) = BATCH_SIZES.into_iter().find(|size| *size <= rows.len()) {
        let row = |row: usize| {
            let places: Vec<_> = (1..=N).map(|column| format!("${}", row * N + column)).collect();
            format!("{open}{}{close}", places.join(","))
        };
        let placeholders = (0..size).map(row).collect::<Vec<_>>().join(",");
        let params = rows.by_ref().take(size).flatten();
        batches.push((sql.replacen("{}", &placeholders, 1), arguments(params)?));
    }
    Ok(batches)
}

pub(super) fn parse<T: FromStr<Err: Display>>(text: &str) -> Result<T> {
    text.parse().map_err(|error: T::Err| StoreError::Record(error.to_string()))
}

pub(super) fn parse_cid(bytes: &[u8]) -> Result<Cid> {
    Cid::try_from(bytes).map_err(|error| StoreError::Record(error.to_string()))
}

/// An empty column holds nothing.
pub(super) fn optional_json<T: DeserializeOwned>(text: &str) -> Result<Option<T>> {
    Ok((!text.is_empty()).then(|| serde_json::from_str(text)).transpose()?)
}

//! Statements over many rows at once, since a round trip costs more than a row.

mod columns;

use sqlx::{Any, AnyConnection, AssertSqlSafe, any::AnyArguments};

pub(super) use columns::{Column, Json, Row, row};

use super::Result;
use crate::{
    catalogue::{GatewayName, Revision, Seq},
    seed::{Cid, DocId, Timestamp},
};

/// Few sizes make few prepared statements.
const BATCH_SIZES: [usize; 4] = [64, 16, 4, 1];

#[derive(Clone, Debug)]
pub(super) enum Param {
    Integer(i64),
    Text(String),
    NullText,
    Bytes(Vec<u8>),
    NullBytes,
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
    revision: Revision => Self::Integer(revision.0);
    seq: Seq => Self::Integer(seq.0);
    gateway: &GatewayName => Self::Text(gateway.to_string());
    id: &DocId => Self::Text(id.to_string());
    bytes: Vec<u8> => Self::Bytes(bytes);
    bytes: &[u8] => Self::Bytes(bytes.to_vec());
    cid: Cid => Self::Bytes(cid.to_bytes());
    cid: Option<Cid> => cid.map_or(Self::NullBytes, Self::from);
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
            Param::NullBytes => arguments.add(None::<Vec<u8>>),
        }
        .map_err(sqlx::Error::Encode)?;
    }
    Ok(arguments)
}

pub(super) async fn select<T: Row, const N: usize>(
    db: &mut AnyConnection,
    sql: &'static str,
    params: [Param; N],
) -> Result<Vec<T>> {
    sqlx::query_with::<Any, _>(sql, arguments(params)?)
        .fetch_all(db)
        .await?
        .iter()
        .map(T::read)
        .collect()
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
pub(super) async fn select_in<T: Row>(
    db: &mut AnyConnection,
    sql: &'static str,
    keys: Vec<Param>,
) -> Result<Vec<T>> {
    let mut records = Vec::new();
    for (sql, arguments) in batches(sql, keys.into_iter().map(|key| [key]).collect(), ("", ""))? {
        for row in
            sqlx::query_with::<Any, _>(AssertSqlSafe(sql), arguments).fetch_all(&mut *db).await?
        {
            records.push(T::read(&row)?);
        }
    }
    Ok(records)
}

pub(super) async fn delete_in(
    db: &mut AnyConnection,
    sql: &'static str,
    keys: Vec<Param>,
) -> Result<()> {
    select_in::<i64>(db, sql, keys).await.map(drop)
}

/// For a text column that is NOT NULL, and empty where there is no value. Read it with `NULLIF`.
pub(super) fn or_empty(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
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

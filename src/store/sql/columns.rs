//! Reads rows into structs, by their columns' names.

use serde::de::DeserializeOwned;
use sqlx::{Row as _, ValueRef, any::AnyRow};

use crate::{
    catalogue::{Event, GatewayName, Revision, Seq, ToolsDigest},
    seed::{Cid, DocId, Timestamp, Version},
    store::{Result, StoreError},
};

pub(in crate::store) trait Column: Sized {
    fn at(row: &AnyRow, name: &str) -> Result<Self>;
}

pub(in crate::store) trait Row: Sized + Send {
    fn read(row: &AnyRow) -> Result<Self>;
}

/// A query of one column needs no struct.
impl<T: Column + Send> Row for T {
    fn read(row: &AnyRow) -> Result<Self> {
        T::at(row, sqlx::Column::name(row.try_column(0)?))
    }
}

/// Lets a struct be read from a row that has a column for each field: `row!(Name { field, … })`
/// for one that exists, and `row!(struct Name { field: Type, … })` to declare it too.
macro_rules! row {
    (struct $name:ident { $($field:ident: $type:ty),+ $(,)? }) => {
        struct $name { $($field: $type),+ }
        $crate::store::sql::row!($name { $($field),+ });
    };
    ($name:ident { $($field:ident),+ }) => {
        impl $crate::store::sql::Row for $name {
            fn read(row: &sqlx::any::AnyRow) -> $crate::store::Result<Self> {
                Ok(Self { $($field: $crate::store::sql::Column::at(row, stringify!($field))?),+ })
            }
        }
    };
}
pub(in crate::store) use row;

pub(in crate::store) struct Json<T>(pub(in crate::store) T);

impl<T: DeserializeOwned> Column for Json<T> {
    fn at(row: &AnyRow, name: &str) -> Result<Self> {
        Ok(Self(serde_json::from_str(row.try_get(name)?)?))
    }
}

impl<T: Column> Column for Option<T> {
    fn at(row: &AnyRow, name: &str) -> Result<Self> {
        (!row.try_get_raw(name)?.is_null()).then(|| T::at(row, name)).transpose()
    }
}

fn unreadable(error: impl ToString) -> StoreError {
    StoreError::Record(error.to_string())
}

macro_rules! columns {
    ($($type:ty = $raw:ident: $source:ty => $value:expr;)*) => {$(
        impl Column for $type {
            fn at(row: &AnyRow, name: &str) -> Result<Self> {
                let $raw: $source = row.try_get(name)?;
                Ok($value)
            }
        }
    )*};
}

columns! {
    i64 = number: i64 => number;
    usize = number: i64 => number.try_into().map_err(unreadable)?;
    String = text: String => text;
    Vec<u8> = bytes: Vec<u8> => bytes;
    Timestamp = number: i64 => Timestamp(number);
    Revision = number: i64 => Revision(number);
    Seq = number: i64 => Seq(number);
    GatewayName = text: &str => GatewayName(text.into());
    DocId = text: &str => text.parse().map_err(unreadable)?;
    Version = text: &str => text.parse().map_err(unreadable)?;
    ToolsDigest = text: &str => text.parse().map_err(unreadable)?;
    Event = text: &str => text.parse().map_err(unreadable)?;
    Cid = bytes: &[u8] => bytes.try_into().map_err(unreadable)?;
}

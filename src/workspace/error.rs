//! Why the store can't be used.

use std::{fmt, io};

use rusqlite::ErrorCode;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum StoreError {
    #[error("it is damaged ({0})")]
    Damaged(String),
    #[error("it is from a newer Hertzfall, with version {0} of its format")]
    Newer(i64),
    #[error("the disk is full")]
    DiskFull,
    #[error("another program has locked it")]
    Locked,
    /// The system's own words for anything else.
    #[error("{0}")]
    Unreachable(String),
}

impl StoreError {
    /// Whether the store must be left as it is. Any other error may pass.
    pub(super) fn is_lasting(&self) -> bool {
        matches!(self, Self::Damaged(_) | Self::Newer(_))
    }

    pub(super) fn damaged(cause: impl fmt::Display) -> Self {
        Self::Damaged(cause.to_string())
    }
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => Self::DiskFull,
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Self::Locked,
            // `Unknown` is a missing table or column, and `None` a value of the wrong type.
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown) | None => {
                Self::damaged(error)
            }
            Some(ErrorCode::SystemIoFailure) => Self::Unreachable("the disk is full or failing".to_owned()),
            Some(_) => Self::Unreachable(error.to_string()),
        }
    }
}

impl From<io::Error> for StoreError {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::StorageFull {
            Self::DiskFull
        } else {
            Self::Unreachable(error.to_string())
        }
    }
}

impl From<serde_json::Error> for StoreError {
    fn from(error: serde_json::Error) -> Self {
        Self::damaged(error)
    }
}

//! Text files as editors and shells save them.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Encoding {
    Utf8,
    Utf16Le,
    Utf16Be,
    /// Some Windows code page. Only its ASCII is surely right, but every byte is written back.
    Legacy,
}

impl Encoding {
    /// A byte-order mark stays in the text.
    pub(crate) fn decode(bytes: &[u8]) -> (String, Self) {
        let utf16 = match bytes {
            [0xff, 0xfe, ..] | [1..=255, 0, ..] => {
                String::from_utf16le(bytes).ok().zip(Some(Self::Utf16Le))
            }
            [0xfe, 0xff, ..] | [0, 1..=255, ..] => {
                String::from_utf16be(bytes).ok().zip(Some(Self::Utf16Be))
            }
            _ => None,
        };
        utf16.unwrap_or_else(|| match str::from_utf8(bytes) {
            Ok(text) => (text.to_owned(), Self::Utf8),
            Err(_) => (bytes.iter().copied().map(char::from).collect(), Self::Legacy),
        })
    }

    pub(crate) fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 => text.into(),
            Self::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Self::Legacy => text.chars().map(|c| u8::try_from(c).unwrap_or(b'?')).collect(),
        }
    }
}

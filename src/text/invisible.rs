//! Characters that a model reads and a person does not see.

use std::ops::Range;

use icu_properties::{
    CodePointMapData, CodePointSetData,
    props::{
        BinaryProperty, DefaultIgnorableCodePoint, Emoji, Ideographic, IndicSyllabicCategory,
        Script,
    },
};

/// England, Scotland and Wales: the only emoji that are spelled with tag characters.
const FLAG_TAGS: [&str; 3] = [
    "\u{e0067}\u{e0062}\u{e0065}\u{e006e}\u{e0067}\u{e007f}",
    "\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
    "\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
];

fn has<P: BinaryProperty>(c: char) -> bool {
    CodePointSetData::new::<P>().contains(c)
}

/// Unicode's `Default_Ignorable_Code_Point`: it draws nothing, though it may reorder its neighbours.
pub fn is_invisible(c: char) -> bool {
    !c.is_ascii() && has::<DefaultIgnorableCodePoint>(c)
}

/// An invisible or control character, other than a tab or an ordinary line end.
pub fn is_unprintable(c: char) -> bool {
    match c {
        '\t' | '\n' | '\r' | ' '..='~' => false,
        '\u{2028}' | '\u{2029}' | '\u{fff9}'..='\u{fffb}' | '\u{fffe}' | '\u{ffff}' => true,
        _ => c.is_control() || is_invisible(c),
    }
}

/// The ASCII character that a Unicode tag character stands for.
pub fn tag_letter(c: char) -> Option<char> {
    char::from_u32(u32::from(c).checked_sub(0xe0000)?).filter(|c| matches!(c, ' '..='~'))
}

/// Each run of unprintable characters, except those that spell an emoji, a flag or a word.
pub fn hidden_runs(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    let runs = std::iter::from_fn(move || {
        let start = at + text[at..].find(is_unprintable)?;
        at = text[start..].find(|c| !is_unprintable(c)).map_or(text.len(), |length| start + length);
        Some(start..at)
    });
    runs.filter(|run| {
        let (before, after) =
            (text[..run.start].chars().next_back(), text[run.end..].chars().next());
        !is_spelling(before.unwrap_or(' '), &text[run.clone()], after.unwrap_or(' '))
    })
}

/// Whether `run` is part of how the characters around it are written.
fn is_spelling(before: char, run: &str, after: char) -> bool {
    let is_emoji = |c: char| !c.is_ascii() && has::<Emoji>(c);
    let script = |c| CodePointMapData::<Script>::new().get(c);
    let is_indic = |c: char| {
        c > '\u{8ff}'
            && CodePointMapData::<IndicSyllabicCategory>::new().get(c)
                != IndicSyllabicCategory::Other
            && script(c) != Script::Common
    };
    let uses_joiners = |c| {
        is_indic(c)
            || [Script::Arabic, Script::Syriac, Script::Mongolian, Script::Nko].contains(&script(c))
    };
    match run {
        "\u{fe0e}" | "\u{fe0f}" if is_emoji(before) || after == '\u{20e3}' => true,
        "\u{200d}" | "\u{fe0f}\u{200d}" if is_emoji(before) && is_emoji(after) => true,
        "\u{200c}" | "\u{200d}" | "\u{200d}\u{200c}" => uses_joiners(before) || uses_joiners(after),
        // Thai and Khmer put no other space between words.
        "\u{200b}" => is_indic(before) && is_indic(after),
        _ if before == '\u{1f3f4}' => FLAG_TAGS.contains(&run),
        _ => match run.parse() {
            Ok('\u{180b}'..='\u{180f}') => script(before) == Script::Mongolian,
            Ok('\u{fe00}'..='\u{fe02}' | '\u{e0100}'..='\u{e011f}') => has::<Ideographic>(before),
            _ => false,
        },
    }
}

/// Spells out line ends and unprintable characters, so that text cannot steer a terminal or a log.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match matches!(c, '\n' | '\r') || (is_unprintable(c) && c != '\u{fe0f}') {
            true => shown.extend(c.escape_default()),
            false => shown.push(c),
        }
    }
    shown
}

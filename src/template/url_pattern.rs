//! A service URL with `{param}` placeholders, taken apart without being filled in.

use std::ops::Range;

use super::ParamKind;
use crate::text::{icann_domain, owner_domain, percent_encoded, punycode, punycode_urls};

const DEFAULT_PORTS: [(&str, &str); 3] = [("https", "443"), ("http", "80"), ("mysql", "3306")];

pub(crate) fn is_param_name(name: &str) -> bool {
    !name.is_empty()
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

/// Each `{name}` in any text, with its place.
pub(crate) fn placeholders_in(text: &str) -> impl Iterator<Item = (&str, Range<usize>)> {
    text.match_indices('{').filter_map(|(start, _)| {
        let rest = &text[start + 1..];
        let name = &rest[..rest.find(['{', '}'])?];
        let range = start..start + name.len() + 2;
        (is_param_name(name) && text[..range.end].ends_with('}')).then_some((name, range))
    })
}

/// Whether a URL, which may hold placeholders, is for MCP's deprecated SSE transport.
pub fn is_sse_endpoint(url: &str) -> bool {
    UrlPattern::new(url).sse_segment().is_some()
}

#[derive(Clone, Debug)]
pub(crate) struct Placeholder<'a> {
    pub name: &'a str,
    /// With its braces.
    pub range: Range<usize>,
    pub kind: ParamKind,
}

/// Any text splits into these parts. Whether they make a URL is the linter's question.
#[derive(Debug)]
pub(crate) struct UrlPattern<'a> {
    pub text: &'a str,
    pub scheme: Option<&'a str>,
    /// Without the `@`.
    pub user_info: Option<Range<usize>>,
    pub host: Range<usize>,
    pub origin_end: usize,
    pub placeholders: Vec<Placeholder<'a>>,
}

impl<'a> UrlPattern<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let next_delimiter =
            |from: usize| text[from..].find(['/', '?', '#']).map_or(text.len(), |at| from + at);
        let scheme = text[..next_delimiter(0)]
            .strip_suffix(':')
            .filter(|scheme| text[scheme.len()..].starts_with("://"));
        let authority = scheme.map_or(0, |scheme| scheme.len() + 3);
        let origin_end = next_delimiter(authority);
        let user_info = text[authority..origin_end].rfind('@').map(|at| authority..authority + at);
        let host_start = user_info.as_ref().map_or(authority, |info| info.end + 1);
        let port_colon = text[host_start..origin_end].rfind([':', ']']).map(|at| host_start + at);
        let host =
            host_start..port_colon.filter(|&at| text[at..].starts_with(':')).unwrap_or(origin_end);

        let placeholder = |(name, range): (&'a str, Range<usize>)| {
            let start = range.start;
            let kind = match start {
                0 if scheme.is_none() => ParamKind::Url,
                _ if scheme.is_none() || start < host.start || start >= origin_end => {
                    ParamKind::Text
                }
                _ if range == host => ParamKind::Host,
                _ if start < host.end => ParamKind::Label,
                _ => ParamKind::Port,
            };
            Placeholder { name, range, kind }
        };
        let placeholders = placeholders_in(text).map(placeholder).collect();
        Self { text, scheme, user_info, host, origin_end, placeholders }
    }

    pub(crate) fn in_origin(&self) -> impl Iterator<Item = &Placeholder<'a>> {
        self.placeholders.iter().take_while(|placeholder| placeholder.range.start < self.origin_end)
    }

    /// What a credential is bound to, in punycode. Case outside placeholders and a default port
    /// are dropped.
    pub(crate) fn origin(&self) -> String {
        let origin = lower_fixed_text(&self.text[..self.host.start]) + &self.display_host();
        let port = self.text[self.host.end..self.origin_end].trim_start_matches(':');
        let is_default = |(scheme, default): &(&str, &str)| {
            self.scheme.is_some_and(|own| own.eq_ignore_ascii_case(scheme))
                && port.trim_start_matches('0') == *default
        };
        if port.is_empty() || DEFAULT_PORTS.iter().any(is_default) {
            origin
        } else {
            format!("{origin}:{port}")
        }
    }

    /// For display. Punycode keeps a look-alike from passing for the host it imitates.
    pub(crate) fn display_host(&self) -> String {
        punycode(&lower_fixed_text(&self.text[self.host.clone()])).into_owned()
    }

    /// The whole URL as written, but with its host in punycode.
    pub(crate) fn display(&self) -> String {
        let host = punycode(&self.text[self.host.clone()]);
        [&self.text[..self.host.start], &host, &self.text[self.host.end..]].concat()
    }

    /// A value for a placeholder, with any host or whole label in it in punycode.
    pub(crate) fn display_value(&self, placeholder: &Placeholder, value: &str) -> String {
        let Range { start, end } = placeholder.range;
        let is_whole_label = self.text[..start].ends_with(['.', '/'])
            && (end == self.host.end || self.text[end..].starts_with('.'));
        match placeholder.kind {
            ParamKind::Url => punycode_urls(value).into(),
            ParamKind::Host | ParamKind::Label if is_whole_label => punycode(value).into(),
            _ => value.to_owned(),
        }
    }

    /// The registered domain, if a placeholder is part of it.
    pub(crate) fn open_domain(&self) -> Option<Range<usize>> {
        self.domain_with_placeholder(icann_domain)
    }

    /// Also true of a tenant's name at a hosting service, as in `{app}.vercel.app`.
    pub(crate) fn installer_chooses_host(&self) -> bool {
        self.domain_with_placeholder(owner_domain).is_some()
    }

    fn domain_with_placeholder(&self, domain_of: fn(&str) -> &str) -> Option<Range<usize>> {
        let host = self.text[self.host.clone()].trim_end_matches('.');
        if !host.contains('{') {
            return None;
        }
        let dots = domain_of(&self.display_host()).matches('.').count();
        let start = host.rmatch_indices('.').nth(dots).map_or(0, |(dot, _)| dot + 1);
        let domain = self.host.start + start..self.host.start + host.len();
        self.in_origin()
            .any(|placeholder| domain.contains(&placeholder.range.start))
            .then_some(domain)
    }

    /// The `/sse` that ends the path of an endpoint for MCP's deprecated transport.
    pub(crate) fn sse_segment(&self) -> Option<Range<usize>> {
        let path = self.text[self.origin_end..].split(['?', '#']).next()?.trim_end_matches('/');
        let end = self.origin_end + path.len();
        path.rsplit('/').next()?.eq_ignore_ascii_case("sse").then(|| end - "/sse".len()..end)
    }

    /// Fills each placeholder with the value given for it, or else with a harmless sample.
    pub(crate) fn fill<'v>(&self, value_of: impl Fn(&str) -> Option<&'v str>) -> String {
        self.replace(|placeholder| {
            Some(value_of(placeholder.name).unwrap_or(match placeholder.kind {
                ParamKind::Url => "https://sample.example",
                ParamKind::Host => "sample.example",
                ParamKind::Port => "1",
                ParamKind::Label | ParamKind::Text => "sample",
            }))
        })
    }

    /// Fills the placeholders that have a value, and keeps the others.
    pub(crate) fn replace<'v>(&self, value_of: impl Fn(&Placeholder) -> Option<&'v str>) -> String {
        let mut filled = String::new();
        let mut done = 0;
        for placeholder in &self.placeholders {
            let Some(value) = value_of(placeholder) else { continue };
            filled.push_str(&self.text[done..placeholder.range.start]);
            match placeholder.kind {
                ParamKind::Text => filled.extend(percent_encoded(value)),
                _ => filled.push_str(value),
            }
            done = placeholder.range.end;
        }
        filled + &self.text[done..]
    }
}

fn lower_fixed_text(text: &str) -> String {
    let piece = |piece: &str| {
        let (fixed, placeholder) = piece.split_at(piece.find('{').unwrap_or(piece.len()));
        fixed.to_ascii_lowercase() + placeholder
    };
    text.split_inclusive('}').map(piece).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn origins_ignore_case_and_default_ports() {
        for (url, origin) in [
            ("HTTPS://Api.Example.com:443/Mcp", "https://api.example.com"),
            ("https://{Org}.EXAMPLE.com:8443?x=/", "https://{Org}.example.com:8443"),
            ("http://a.example:443#x", "http://a.example:443"),
            ("mysql://db.example:3306/sales", "mysql://db.example"),
            ("https://аpple.com/mcp", "https://xn--pple-43d.com"),
            ("{mcpUrl}", "{mcpUrl}"),
            ("{base}/mcp?next=https://b.example/", "{base}"),
            ("https://[::1]/mcp", "https://[::1]"),
        ] {
            assert_eq!(UrlPattern::new(url).origin(), origin);
        }
    }

    #[test]
    fn a_placeholders_place_gives_its_kind() {
        use ParamKind::{Host, Label, Port, Text, Url};
        let kinds = |url| {
            UrlPattern::new(url).placeholders.iter().map(|found| found.kind).collect::<Vec<_>>()
        };
        assert_eq!(kinds("{base}/{path}"), [Url, Text]);
        assert_eq!(kinds("https://{host}:{port}/?q={q}"), [Host, Port, Text]);
        assert_eq!(kinds("https://mcp-{region}.{org}.example.com"), [Label, Label]);
    }

    #[test]
    fn a_look_alike_host_shows_as_punycode() {
        assert_eq!(
            UrlPattern::new("https://{org}.аpple.com/").display_host(),
            "{org}.xn--pple-43d.com"
        );
    }
}

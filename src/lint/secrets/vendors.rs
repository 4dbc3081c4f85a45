//! Tokens whose first characters name their issuer.

use super::shape::{is_stand_in, looks_random};

struct Vendor {
    what: &'static str,
    prefixes: &'static [&'static str],
    /// What may follow the prefix besides letters and digits.
    symbols: &'static str,
    min_length: usize,
    /// Whether ordinary names start this way too.
    is_ambiguous: bool,
}

const fn sure(
    what: &'static str,
    prefixes: &'static [&'static str],
    symbols: &'static str,
    min_length: usize,
) -> Vendor {
    Vendor { what, prefixes, symbols, min_length, is_ambiguous: false }
}

const fn likely(
    what: &'static str,
    prefixes: &'static [&'static str],
    symbols: &'static str,
    min_length: usize,
) -> Vendor {
    Vendor { is_ambiguous: true, ..sure(what, prefixes, symbols, min_length) }
}

const VENDORS: &[Vendor] = &[
    sure("a GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], "", 20),
    sure("a GitHub token", &["github_pat_"], "_", 30),
    sure("a GitLab token", &["glpat-", "glrt-", "gldt-"], "_-", 20),
    sure(
        "a Slack token",
        &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-", "xapp-"],
        "-",
        20,
    ),
    sure(
        "a webhook's secret address",
        &["hooks.slack.com/services/", "discord.com/api/webhooks/"],
        "/_-",
        40,
    ),
    sure("a Stripe key", &["sk_live_", "rk_live_", "sk_test_", "rk_test_", "whsec_"], "", 16),
    sure("an Anthropic key", &["sk-ant-"], "_-", 24),
    sure("an OpenAI key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], "_-", 20),
    sure("an AWS access key", &["AKIA"], "", 16),
    sure("a Google credential", &["AIza", "GOCSPX-"], "_-", 28),
    sure("a Google token", &["ya29."], "_-.", 30),
    sure("a SendGrid key", &["SG."], "_-.", 60),
    sure("a Hugging Face token", &["hf_"], "", 34),
    sure("an npm token", &["npm_"], "", 36),
    sure("a PyPI token", &["pypi-Ag"], "_-", 40),
    sure("a Shopify token", &["shpat_", "shpss_", "shpca_", "shppa_"], "", 32),
    sure("a Linear key", &["lin_api_", "lin_oauth_"], "", 32),
    sure("a Notion token", &["ntn_", "secret_"], "", 40),
    sure("a DigitalOcean token", &["dop_v1_", "doo_v1_", "dor_v1_"], "", 40),
    sure("a Sentry token", &["sntrys_", "sntryu_"], "_+/=", 40),
    sure("an Atlassian token", &["ATATT3"], "_-=", 40),
    sure("a HubSpot token", &["pat-na1-", "pat-na2-", "pat-eu1-"], "-", 36),
    sure("a Supabase key", &["sbp_", "sb_secret_"], "_-", 30),
    sure("a Cloudflare token", &["cfat_", "cfut_", "cfk_"], "_-", 30),
    sure("a PostHog key", &["phx_", "phs_", "pha_", "phr_"], "", 30),
    sure("a private key", &["AGE-SECRET-KEY-1"], "", 50),
    sure(
        "an API key",
        &["NRAK-", "PMAK-", "figd_", "glsa_", "dckr_pat_", "sq0atp-", "xkeysib-"],
        "_-",
        22,
    ),
    likely("an AWS access key", &["ASIA"], "", 16),
    likely(
        "an API key",
        &["sk-", "gsk_", "xai-", "pplx-", "tvly-", "r8_", "hvs.", "dapi"],
        "_-",
        24,
    ),
];

/// For each of a prefix's first three bytes and each value, a bit for each vendor that has it there.
/// Most words stop here.
static OPENINGS: [[u64; 256]; 3] = {
    let mut openings = [[0; 256]; 3];
    let mut vendor = 0;
    while vendor < VENDORS.len() {
        let mut index = 0;
        while index < 3 * VENDORS[vendor].prefixes.len() {
            let byte = VENDORS[vendor].prefixes[index / 3].as_bytes()[index % 3];
            openings[index % 3][byte as usize] |= 1 << vendor;
            index += 1;
        }
        vendor += 1;
    }
    openings
};

/// If `text` starts like a vendor's token: its length, and what it is if it looks live.
pub(super) fn token_at(text: &str) -> Option<(usize, Option<&'static str>)> {
    let [first, second, third] = text.as_bytes().first_chunk()?.map(usize::from);
    if OPENINGS[0][first] & OPENINGS[1][second] & OPENINGS[2][third] == 0 {
        return None;
    }
    VENDORS.iter().find_map(|vendor| {
        let rest = vendor.prefixes.iter().find_map(|prefix| text.strip_prefix(prefix))?;
        let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && !vendor.symbols.contains(c));
        let body = &rest[..end.unwrap_or(rest.len())];
        let length = text.len() - rest.len() + body.len();
        (body.len() >= vendor.min_length)
            .then(|| (length, is_live(vendor, body).then_some(vendor.what)))
    })
}

fn is_live(vendor: &Vendor, body: &str) -> bool {
    let is_words = body.contains(['-', '_'])
        && body.bytes().all(|byte| byte.is_ascii_lowercase() || b"-_".contains(&byte));
    let is_zeros = body
        .bytes()
        .filter(u8::is_ascii_alphanumeric)
        .filter(|byte| !b"0xX".contains(byte))
        .count()
        < 4;
    !is_stand_in(body) && !is_words && !is_zeros && (!vendor.is_ambiguous || looks_random(body))
}

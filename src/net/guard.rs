//! The only client that contacts an address taken from a document. It reaches public addresses alone.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use reqwest::{
    Client, Method, RequestBuilder,
    dns::{Addrs, Name, Resolve, Resolving},
    redirect::Policy,
};
use serde::de::DeserializeOwned;
use url::{Host, Url};

use crate::net::gateway::{GatewayError, client_builder, read_limited};

use crate::text::is_public_address;

pub(crate) const MAX_REPLY_BYTES: usize = 256 << 10;
const MAX_REDIRECTS: usize = 3;
const TIMEOUT: Duration = Duration::from_secs(10);

/// A name with any address that is not public is refused whole.
fn vetted(addresses: Vec<SocketAddr>) -> Option<Vec<SocketAddr>> {
    addresses.iter().all(|address| is_public_address(address.ip())).then_some(addresses)
}

/// An address written as a number never reaches the resolver.
fn names_public_host(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(_)) => true,
        Some(Host::Ipv4(address)) => is_public_address(address.into()),
        Some(Host::Ipv6(address)) => is_public_address(address.into()),
        None => false,
    }
}

/// The client connects to exactly what was checked, so a second answer from DNS changes nothing.
struct PublicResolver;

impl Resolve for PublicResolver {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let addresses = tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            let addresses =
                vetted(addresses).ok_or("the host has an address that is not public")?;
            Ok(Box::new(addresses.into_iter()) as Addrs)
        })
    }
}

pub(crate) struct Guarded {
    client: Client,
    pub(crate) allows_private: bool,
}

impl Guarded {
    pub(crate) fn new(allows_private: bool) -> Result<Self, GatewayError> {
        let redirects = Policy::custom(move |next| {
            let is_allowed = allows_private || names_public_host(next.url());
            match is_allowed && next.previous().len() <= MAX_REDIRECTS {
                true => next.follow(),
                false => next.error("the redirect is refused"),
            }
        });
        // A proxy would resolve names out of the guard's sight.
        let client = client_builder()
            .no_proxy()
            .redirect(redirects)
            .timeout(TIMEOUT)
            .pool_max_idle_per_host(0);
        let client =
            if allows_private { client } else { client.dns_resolver(Arc::new(PublicResolver)) };
        Ok(Self { client: client.build()?, allows_private })
    }

    /// `None` if the URL is refused.
    pub(crate) fn request(&self, method: Method, url: Url) -> Option<RequestBuilder> {
        let is_plain = matches!(url.scheme(), "http" | "https") && !url.authority().contains('@');
        (is_plain && (self.allows_private || names_public_host(&url)))
            .then(|| self.client.request(method, url))
    }

    /// With the URL that gave it, after any redirects.
    pub(crate) async fn json<T: DeserializeOwned>(&self, url: Url) -> Option<(Url, T)> {
        let response =
            self.request(Method::GET, url)?.send().await.ok()?.error_for_status().ok()?;
        let source = response.url().clone();
        Some((
            source,
            serde_json::from_slice(&read_limited(response, MAX_REPLY_BYTES).await.ok()?).ok()?,
        ))
    }
}

#[cfg(test)]
mod tests {
    use std::net::IpAddr;

    use super::*;

    const NOT_PUBLIC: &str = "0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 127.255.0.9 169.254.169.254 \
        172.16.0.1 172.31.255.255 192.168.1.1 198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 \
        ::127.0.0.1 ::ffff:10.0.0.1 64:ff9b::7f00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1 fc00::1 \
        fd00:ec2::254 fe80::1 fec0::1 ff02::1";
    const PUBLIC: &str =
        "1.2.3.4 100.128.0.1 172.32.0.1 223.1.1.1 ::ffff:1.2.3.4 64:ff9b::102:304 2a00::1";

    fn sockets(list: &str) -> Vec<SocketAddr> {
        list.split_whitespace()
            .map(|address| (address.parse::<IpAddr>().unwrap(), 443).into())
            .collect()
    }

    #[test]
    fn one_address_that_is_not_public_refuses_a_resolver_s_whole_answer() {
        assert_eq!(vetted(sockets(PUBLIC)), Some(sockets(PUBLIC)));
        for address in sockets(NOT_PUBLIC) {
            assert_eq!(vetted([sockets(PUBLIC), vec![address]].concat()), None, "{address}");
        }
    }

    #[test]
    fn an_address_is_recognised_however_a_url_spells_it() {
        for host in ["2130706433", "0x7f.1", "017700000001", "127.1", "[::ffff:7f00:1]", "0"] {
            assert!(!names_public_host(&format!("http://{host}/").parse().unwrap()), "{host}");
        }
        assert!(names_public_host(&"https://1.2.3.4/".parse().unwrap()));
    }
}

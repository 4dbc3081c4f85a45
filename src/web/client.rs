//! Who is asking, and each one's share of what is scarce.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv6Addr, SocketAddr},
    sync::Arc,
};

use axum::http::{HeaderMap, HeaderName};
use parking_lot::Mutex;

/// An IPv4 address or an IPv6 /64, since one subscriber has a whole one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Client(IpAddr);

impl Client {
    pub(super) fn at(address: IpAddr) -> Self {
        Self(match address.to_canonical() {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        })
    }

    /// The header's last address, which the proxy added. The client may have sent the others.
    pub(super) fn named_in(headers: &HeaderMap, name: &HeaderName) -> Option<Self> {
        let last = headers.get_all(name).iter().next_back()?.to_str().ok()?;
        let last = last.rsplit(',').next()?.trim();
        let with_port = || last.parse().ok().map(|socket: SocketAddr| socket.ip());
        last.parse().ok().or_else(with_port).map(Self::at)
    }
}

/// An amount that all clients share, of which no one may hold more than a part.
pub(super) struct Quota {
    what: &'static str,
    total: usize,
    per_client: usize,
    used: Mutex<Usage>,
}

#[derive(Default)]
struct Usage {
    total: usize,
    by_client: HashMap<Client, usize>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub(super) enum OverQuota {
    #[error("this address has reached its limit on {0}")]
    Client(&'static str),
    #[error("the server has reached its limit on {0}")]
    Total(&'static str),
}

/// What one request holds of a quota, until it is dropped.
pub(super) struct Share {
    quota: Arc<Quota>,
    client: Client,
    amount: usize,
}

impl Quota {
    pub(super) fn new(what: &'static str, total: usize, per_client: usize) -> Arc<Self> {
        Arc::new(Self { what, total, per_client, used: Mutex::default() })
    }

    /// More than a client's whole part counts as that part.
    pub(super) fn take(
        self: &Arc<Self>,
        client: Client,
        amount: usize,
    ) -> Result<Share, OverQuota> {
        let mut share = Share { quota: Arc::clone(self), client, amount: 0 };
        share.grow(amount.min(self.per_client))?;
        Ok(share)
    }
}

impl Share {
    pub(super) fn grow(&mut self, amount: usize) -> Result<(), OverQuota> {
        let Quota { what, total, per_client, used } = &*self.quota;
        let mut used = used.lock();
        let own = used.by_client.get(&self.client).map_or(amount, |own| own + amount);
        if own > *per_client {
            return Err(OverQuota::Client(what));
        } else if used.total + amount > *total {
            return Err(OverQuota::Total(what));
        }
        used.by_client.insert(self.client, own);
        used.total += amount;
        self.amount += amount;
        Ok(())
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        let mut used = self.quota.used.lock();
        used.total -= self.amount;
        if let Some(rest @ 1..) = used.by_client.remove(&self.client).map(|own| own - self.amount) {
            used.by_client.insert(self.client, rest);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_client_cannot_take_a_whole_quota_and_gives_back_what_it_took() {
        let [one, same, other] =
            ["2a00::1", "2a00::2", "1.2.3.4"].map(|ip| Client::at(ip.parse().unwrap()));
        let quota = Quota::new("polls", 3, 2);
        let first = quota.take(one, 5).unwrap();
        assert_eq!(quota.take(same, 1).err(), Some(OverQuota::Client("polls")));
        let mut second = quota.take(other, 1).unwrap();
        assert_eq!(second.grow(1), Err(OverQuota::Total("polls")));
        drop(first);
        assert_eq!(second.grow(1), Ok(()));
        drop(second);
        assert!(quota.used.lock().by_client.is_empty());
    }
}

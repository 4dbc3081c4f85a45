//! Which addresses and names are on the public internet.

use std::net::{IpAddr, Ipv4Addr};

use url::Host;

/// Networks that are private, local, reserved or otherwise not the public internet.
const NOT_PUBLIC_V4: [([u8; 4], u32); 14] = [
    ([0, 0, 0, 0], 8),
    ([10, 0, 0, 0], 8),
    ([100, 64, 0, 0], 10),
    ([127, 0, 0, 0], 8),
    ([169, 254, 0, 0], 16),
    ([172, 16, 0, 0], 12),
    ([192, 0, 0, 0], 24),
    ([192, 0, 2, 0], 24),
    ([192, 88, 99, 0], 24),
    ([192, 168, 0, 0], 16),
    ([198, 18, 0, 0], 15),
    ([198, 51, 100, 0], 24),
    ([203, 0, 113, 0], 24),
    ([224, 0, 0, 0], 3),
];

pub fn is_public_address(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => !NOT_PUBLIC_V4.iter().any(|&(network, bits)| {
            (address.to_bits() ^ u32::from_be_bytes(network)) >> (32 - bits) == 0
        }),
        IpAddr::V6(address) => match address.segments() {
            // NAT64 carries an IPv4 address in its last bits.
            [0x64, 0xff9b, 0, 0, 0, 0, ..] => {
                is_public_address(Ipv4Addr::from_bits(address.to_bits() as u32).into())
            }
            // Tunnels and documentation.
            [0x2001, 0..0x200 | 0xdb8, ..] | [0x2002 | 0x3fff, ..] => false,
            [first, ..] => first & 0xe000 == 0x2000,
        },
    }
}

/// Endings that only a local resolver answers for.
const LOCAL_ENDINGS: [&str; 10] = [
    "localhost",
    "local",
    "localdomain",
    "internal",
    "intranet",
    "lan",
    "home",
    "corp",
    "arpa",
    "svc",
];

/// Whether a host is private by its spelling alone. Any other name may still resolve to such an address.
pub fn is_private_host(host: &Host<impl AsRef<str>>) -> bool {
    match host {
        Host::Ipv4(address) => !is_public_address((*address).into()),
        Host::Ipv6(address) => !is_public_address((*address).into()),
        Host::Domain(name) => {
            let ending = name.as_ref().trim_end_matches('.').rsplit_once('.');
            ending.is_none_or(|(_, ending)| LOCAL_ENDINGS.contains(&ending))
        }
    }
}

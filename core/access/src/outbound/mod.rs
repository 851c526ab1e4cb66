//! How Portico proves to a team's server that it is the one who calls: a vertical's `auth`.

mod client_credentials;
mod key_ring;
mod signed;

pub use client_credentials::{ClientAuth, ClientCredentials, ClientSettings};
pub use key_ring::{KeyRing, SigningKey};
pub use signed::{RESERVED_CLAIMS, Signed, Signer};

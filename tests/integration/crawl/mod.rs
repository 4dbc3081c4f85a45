mod faults;
mod following;
mod probes;
mod reviews;
mod scope;
mod trust;

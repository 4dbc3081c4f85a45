mod departures;
mod faults;
mod following;
mod freshness;
mod probes;
mod reviews;
mod scope;
mod trust;

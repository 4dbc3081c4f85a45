//! The in-memory gateway, behind a layer that records requests and can answer in its place.

use std::sync::Arc;

use axum::{
    extract::Request,
    middleware::{Next, from_fn},
    response::{IntoResponse, Response},
};
use parking_lot::Mutex;
use seedrack::{
    demo::{MockGateway, Running},
    net::gateway::GatewayUrl,
};

type Fault = (String, Box<dyn Fn() -> Option<Response> + Send>);

pub(crate) struct Remote {
    pub(crate) gateway: MockGateway,
    pub(crate) url: GatewayUrl,
    faults: Arc<Mutex<Vec<Fault>>>,
    requests: Arc<Mutex<Vec<String>>>,
    _running: Running,
}

impl Remote {
    pub(crate) async fn start() -> Self {
        let gateway = MockGateway::default();
        let (faults, requests) =
            (Arc::<Mutex<Vec<Fault>>>::default(), Arc::<Mutex<Vec<_>>>::default());
        let (all_faults, log) = (Arc::clone(&faults), Arc::clone(&requests));
        let layer = from_fn(move |request: Request, next: Next| {
            let uri = request.uri().to_string();
            let faults = all_faults.lock();
            let reply =
                faults.iter().filter(|(part, _)| uri.contains(part)).find_map(|(_, reply)| reply());
            log.lock().push(uri);
            async move {
                match reply {
                    Some(reply) => reply,
                    None => next.run(request).await,
                }
            }
        });
        let running = Running::start(gateway.router().layer(layer)).await.unwrap();
        Self { gateway, url: running.url.clone(), faults, requests, _running: running }
    }

    /// Gives `reply` to every request whose URL holds `part`.
    pub(crate) fn answer(
        &self,
        part: impl ToString,
        reply: impl IntoResponse + Clone + Send + 'static,
    ) {
        self.answer_with(part, move || Some(reply.clone().into_response()));
    }

    pub(crate) fn answer_with(
        &self,
        part: impl ToString,
        reply: impl Fn() -> Option<Response> + Send + 'static,
    ) {
        self.faults.lock().push((part.to_string(), Box::new(reply)));
    }

    pub(crate) fn heal(&self) {
        self.faults.lock().clear();
    }

    /// The URLs asked for since the last call.
    pub(crate) fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.requests.lock())
    }
}

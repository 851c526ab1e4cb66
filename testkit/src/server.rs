use std::{net::SocketAddr, thread::JoinHandle};

use axum::{Router, serve::ListenerExt};
use tokio::sync::oneshot;

/// A router served on a thread of its own. Dropping it closes the port and every connection.
pub(crate) struct Server {
    pub(crate) address: SocketAddr,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Server {
    pub(crate) fn start(address: SocketAddr, router: Router) -> Self {
        let listener = std::net::TcpListener::bind(address).unwrap();
        listener.set_nonblocking(true).unwrap();
        let address = listener.local_addr().unwrap();
        let (stop, stopped) = oneshot::channel();
        let thread = std::thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            runtime.unwrap().block_on(async {
                let listener = tokio::net::TcpListener::from_std(listener).unwrap();
                let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
                let service = router.into_make_service_with_connect_info::<SocketAddr>();
                tokio::spawn(axum::serve(listener, service).into_future());
                let _ = stopped.await;
            });
        });
        Self { address, running: Some((stop, thread)) }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

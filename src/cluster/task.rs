//! Work in the background that ends with its owner.

use tokio::task::JoinHandle;

pub struct Task(pub JoinHandle<()>);

impl Drop for Task {
    fn drop(&mut self) {
        self.0.abort();
    }
}

//! `status`: what we have left in a cluster.

use std::rc::Rc;

use super::Status;
use crate::cluster::{self, Cluster, ConnectionFlags};
use crate::diagnostic::Result;
use crate::report::Report;

pub async fn status(connection: &ConnectionFlags, report: &Rc<Report>) -> Result<Status> {
    let cluster = Rc::new(Cluster::connect(connection, report.events()).await?);
    report.overview(&cluster::overview(&cluster, connection.namespace.as_deref()).await?);
    Ok(Status::Done)
}

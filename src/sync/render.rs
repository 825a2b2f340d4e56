//! Rendering with a cluster at hand.

use std::rc::Rc;
use std::sync::Arc;

use futures::future::try_join_all;

use crate::cluster::{self, Cluster, Failure, Result};
use crate::diagnostic::{Diagnostic, problem};
use crate::event::Event;
use crate::render::{Rendered, Stop, UnitId, Worker};

/// What a render's warnings do.
#[derive(Clone, Copy)]
pub enum Warnings {
    Show,
    Fail,
}

/// Renders, fetching whatever the render turns out to need. `connect` is called only then.
pub async fn render(
    worker: &Worker,
    unit: UnitId,
    connect: impl AsyncFn() -> Result<Rc<Cluster>>,
) -> Result<Arc<Rendered>> {
    loop {
        let queries = match worker.render(unit).await {
            Ok(rendered) => return Ok(rendered),
            Err(Stop::Failed(error)) => return Err(Failure::Input(error)),
            Err(Stop::Needs(queries)) => queries,
        };
        let cluster = connect().await.map_err(|error| error.while_doing(format!("cannot read {}", queries[0])))?;
        let answers = try_join_all(queries.iter().map(|query| cluster::answer(&cluster, query))).await?;
        for (query, answer) in queries.into_iter().zip(answers) {
            worker.answer(query, answer).await;
        }
    }
}

impl Warnings {
    /// Shows a render's warnings, and fails for them if that was asked for.
    pub fn report(self, rendered: &Rendered, events: &dyn Fn(Event)) -> Result<()> {
        self.report_list(&rendered.warnings, events)
    }

    pub fn report_list(self, warnings: &[Diagnostic], events: &dyn Fn(Event)) -> Result<()> {
        events(Event::RenderWarnings(warnings.to_vec()));
        let how_many = match (self, warnings.iter().filter(|warning| !warning.code.is_hint()).count()) {
            (Self::Show, _) | (Self::Fail, 0) => return Ok(()),
            (Self::Fail, 1) => "there is a warning".to_owned(),
            (Self::Fail, count) => format!("there are {count} warnings"),
        };
        Err(Failure::Input(problem!("{how_many}, and `--warnings-as-errors` is set")))
    }
}

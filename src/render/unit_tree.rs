//! A unit and, if its request is recursive, its descendants: rendered one by one, each after its parent.

use std::sync::Arc;

use super::effective::Effective;
use super::rendered::Rendered;
use super::request::Request;
use super::tree::{NodeId, Tree, Visits, Waiting};
use super::worker::Worker;
use super::workspace::UnitId;
use crate::diagnostic::Result;

pub struct UnitTree<'a> {
    worker: &'a Worker,
    /// Until the root has been rendered.
    root: Option<Request>,
    tree: Tree<UnitId, Effective>,
}

impl<'a> UnitTree<'a> {
    pub fn new(worker: &'a Worker, root: Request) -> Self {
        Self { worker, root: Some(root), tree: Tree::new(Visits::Once) }
    }

    /// Adds the next unit and has `render` render it, which includes answering its queries. Gives
    /// `None` when all have been rendered.
    pub async fn render_next(
        &mut self,
        render: impl AsyncFnOnce(UnitId) -> Result<Arc<Rendered>>,
    ) -> Result<Option<Arc<Rendered>>> {
        if let Some(request) = self.root.take() {
            let unit = self.worker.add(request).await;
            let rendered = render(unit).await?;
            self.add(None, unit, &rendered).await?;
            return Ok(Some(rendered));
        }
        let Some(Waiting { parent, child }) = self.tree.next_to_visit() else { return Ok(None) };
        let spec = Arc::clone(&child.spec);
        let unit = self.worker.add_child(*self.tree.node(parent), child).await;
        let rendered = render(unit).await.map_err(|error| error.while_doing(format!("cannot render {spec}")))?;
        self.add(Some(parent), unit, &rendered).await?;
        Ok(Some(rendered))
    }

    async fn add(&mut self, parent: Option<NodeId>, unit: UnitId, rendered: &Rendered) -> Result<()> {
        let children = self.worker.children(unit).await?;
        self.tree.add(parent, rendered.spec.as_deref(), unit, children);
        Ok(())
    }
}

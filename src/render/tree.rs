//! The one walk over Flux Kustomizations: depth first, each after the parent that renders it.
//!
//! The tree decides the order and ends cycles. What a visit does is up to its owner: a search builds
//! only as much as it needs, and `--recursive` renders each one whole. The owner also takes the
//! steps, so that it can wait for a cluster or print between two.

use std::collections::BTreeSet;

use crate::flux::Spec;
use crate::yaml::Text;

/// A `Child` is a Kustomization that is waiting for its visit, and a `Node` is what a visit leaves.
pub struct Tree<Node, Child> {
    visits: Visits,
    nodes: Vec<Visited<Node>>,
    /// The next one is last.
    waiting: Vec<Waiting<Child>>,
    /// Those that have been visited or are waiting.
    met: BTreeSet<Name>,
}

/// How often a Kustomization of one name is visited. It is never visited below itself: a
/// bootstrapped cluster's first Kustomization is among its own objects.
#[derive(Clone, Copy)]
pub enum Visits {
    /// For one cluster, where a name is one object.
    Once,
    /// For a repository, whose clusters may each have their own of that name.
    OncePerBranch,
}

#[derive(Clone, Copy)]
pub struct NodeId(usize);

pub struct Waiting<Child> {
    pub parent: NodeId,
    pub child: Child,
}

struct Visited<Node> {
    node: Node,
    parent: Option<NodeId>,
    /// `None` for a folder that is rendered without a spec.
    name: Option<Name>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Name {
    namespace: Text,
    name: Text,
}

impl Name {
    fn of(spec: &Spec) -> Self {
        Self { namespace: spec.namespace.clone(), name: spec.name.clone() }
    }
}

impl<Node, Child: AsRef<Spec>> Tree<Node, Child> {
    pub fn new(visits: Visits) -> Self {
        Self { visits, nodes: Vec::new(), waiting: Vec::new(), met: BTreeSet::new() }
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.0].node
    }

    /// Adds a Kustomization that has been visited. Its children are the next to be.
    pub fn add(&mut self, parent: Option<NodeId>, spec: Option<&Spec>, node: Node, children: Vec<Child>) {
        let id = NodeId(self.nodes.len());
        let name = spec.map(Name::of);
        if let Some(name) = &name {
            self.met.insert(name.clone());
        }
        self.nodes.push(Visited { node, parent, name });
        for child in children.into_iter().rev() {
            let name = Name::of(child.as_ref());
            let is_repeat = match self.visits {
                Visits::Once => self.met.contains(&name),
                Visits::OncePerBranch => self.branch(id).any(|above| above.name.as_ref() == Some(&name)),
            };
            if !is_repeat {
                self.met.insert(name);
                self.waiting.push(Waiting { parent: id, child });
            }
        }
    }

    pub fn next_to_visit(&mut self) -> Option<Waiting<Child>> {
        self.waiting.pop()
    }

    /// A node and its ancestors.
    fn branch(&self, id: NodeId) -> impl Iterator<Item = &Visited<Node>> {
        std::iter::successors(Some(&self.nodes[id.0]), |below| Some(&self.nodes[below.parent?.0]))
    }
}

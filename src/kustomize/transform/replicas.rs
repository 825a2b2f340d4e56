//! `replicas`: sets the count of the workloads that have, or once had, a name.

use super::scalar_of;
use crate::diagnostic::{Mark, Result, problem, suggestion};
use crate::kustomize::field::spec::{Create, FieldSpec};
use crate::kustomize::object::Object;
use crate::kustomize::object::id::Id;
use crate::kustomize::object::set::ObjectSet;
use crate::yaml::decode::decode_fields;
use crate::yaml::{Node, Scalar, Tag, Text};

#[derive(Clone, Default)]
pub struct Replicas {
    name: Text,
    count: i64,
    count_mark: Option<Mark>,
    mark: Option<Mark>,
}

decode_fields!(Replicas, |fields| Replicas {
    name: fields.get("name")?,
    count: fields.get("count")?,
    count_mark: fields.node("count").and_then(Node::mark).cloned(),
    mark: fields.mark()
});

impl Replicas {
    pub fn apply(&self, set: &mut ObjectSet, specs: &[FieldSpec]) -> Result<()> {
        let is_workload = |id: &&Id| specs.iter().any(|spec| spec.gvk.selects(&id.gvk));
        let chosen =
            set.named(&self.name).filter(|(_, object)| object.ids().filter(is_workload).any(|id| id.name == self.name));
        let positions: Vec<usize> = chosen.map(|(position, _)| position).collect();
        if positions.is_empty() {
            let names = set.objects().iter().flat_map(Object::ids).filter(is_workload).map(|id| id.name.as_str());
            return Err(problem!("no workload that has replicas is called {}", self.name)
                .at(&self.mark)
                .help_if(suggestion(&self.name, names)));
        }
        let count = Scalar::new(self.count.to_string(), Tag::Int).at(self.count_mark.as_ref().or(self.mark.as_ref()));
        let set_count = |node: &mut Node| {
            scalar_of(node)?.overwrite(&count);
            Ok(())
        };
        for position in positions {
            set.edit(position, |object| object.edit_fields(specs, Create::Scalar, set_count))?;
        }
        Ok(())
    }
}

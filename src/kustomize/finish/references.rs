//! Name references: fields that name another object follow it when it is renamed.
//!
//! A field that is pointed at a suffixed object is also linked to it, for the rehash to follow.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Result, problem};
use crate::kustomize::cache::{Memo, Retention};
use crate::kustomize::field::config::Config;
use crate::kustomize::field::spec::{Create, FieldSpec};
use crate::kustomize::object::Object;
use crate::kustomize::object::id::Gvk;
use crate::kustomize::object::set::ObjectSet;
use crate::yaml::{Node, Scalar, Tag, Text};

/// For each original namespace, the namespaces that its objects are in now; `None` for no namespace.
type Moves = FxHashMap<Text, FxHashSet<Option<Text>>>;

/// The names that a referrer looked up, and the objects that have had each.
type Lookups = Vec<(Text, Vec<Object>)>;

#[derive(Default)]
pub struct Resolver {
    memo: Memo<(Object, Arc<Lookups>)>,
    /// What else the kept results depend on.
    context: Option<(Arc<Config>, Moves)>,
}

impl Resolver {
    pub fn new(retention: Retention) -> Self {
        Self { memo: Memo::new(retention), context: None }
    }

    pub fn resolve(&mut self, set: &ObjectSet, config: &Arc<Config>) -> Result<ObjectSet> {
        let mut moves = Moves::default();
        for object in set.objects().iter().filter(|object| !object.original_id().cluster_scoped) {
            let now = (!object.id.cluster_scoped).then(|| object.id.scope().into());
            moves.entry(object.original_id().scope().into()).or_default().insert(now);
        }
        if !self.context.as_ref().is_some_and(|known| known.0 == *config && known.1 == moves) {
            self.memo.clear();
        }
        let (_, moves) = self.context.insert((Arc::clone(config), moves));
        let mut fields_by_kind: FxHashMap<&Gvk, Vec<(&Gvk, &FieldSpec)>> = FxHashMap::default();
        let resolve_one = |referrer: &'_ Object, fields: &[(&Gvk, &FieldSpec)], memo: &mut Memo<_>| {
            let holds = |(name, known): &(Text, Vec<Object>)| {
                set.named(name).map(|(_, object)| object.address()).eq(known.iter().map(Object::address))
            };
            if memo.get(referrer).is_some_and(|(_, lookups): &(Object, Arc<Lookups>)| !lookups.iter().all(holds)) {
                memo.forget(referrer);
            }
            let mut object = referrer.clone();
            memo.edit(&mut object, |object| {
                Search { set, moves, referrer, lookups: Vec::new() }.follow(object, fields)
            })?;
            Ok(object)
        };
        let resolved = set.objects().iter().map(|referrer| {
            let gvk = &referrer.original_id().gvk;
            let fields = fields_by_kind.entry(gvk).or_insert_with(|| config.reference_fields(gvk).collect());
            if fields.is_empty() { Ok(referrer.clone()) } else { resolve_one(referrer, fields, &mut self.memo) }
        });
        let resolved = resolved.collect();
        self.memo.sweep();
        resolved
    }
}

struct Search<'a> {
    set: &'a ObjectSet,
    moves: &'a Moves,
    referrer: &'a Object,
    lookups: Lookups,
}

/// One field that may hold a reference.
struct Field<'a> {
    target: &'a Gvk,
    is_role_ref: bool,
}

impl<'a> Search<'a> {
    fn follow(mut self, object: &mut Object, fields: &[(&Gvk, &FieldSpec)]) -> Result<Arc<Lookups>> {
        if let Some(blank) = self.account_namespaces().find(|namespace| namespace.describe() != "a string") {
            return Err(object.blame(problem!("the namespace of a subject is {}", blank.describe()).at(blank.mark())));
        }
        let mut node = object.node.clone();
        for (target, spec) in fields {
            let field = Field { target, is_role_ref: spec.path.ends_with("roleRef/name") };
            spec.visit(&mut node, Create::Nothing, &mut |found| match found {
                Node::Seq(seq) => seq.items_mut().iter_mut().try_for_each(|item| self.update(item, &field)),
                one => self.update(one, &field),
            })
            .map_err(|error| object.blame(error))?;
        }
        if !node.is_shared_with(&object.node) {
            object.set_node(node);
        }
        Ok(Arc::new(self.lookups))
    }

    /// Updates a name, or a mapping with `name` and perhaps `namespace`.
    fn update(&mut self, node: &mut Node, field: &Field<'_>) -> Result<()> {
        let mark = node.mark().cloned();
        match node {
            Node::Scalar(name) if name.tag == Tag::Null => {}
            Node::Scalar(name) => {
                if let Some(found) = self.find(&name.text, None, field, false).map_err(|error| error.at(&mark))? {
                    point_at(name, found);
                }
            }
            Node::Map(map) => {
                let name = map
                    .get("name")
                    .ok_or_else(|| problem!("a reference to a {} has no name", field.target.kind).at(&mark))?;
                let namespace = map.get("namespace").map(Node::text);
                let Some(found) = self.find(name.text(), namespace, field, true).map_err(|error| error.at(&mark))?
                else {
                    return Ok(());
                };
                if let Some(Node::Scalar(name)) = map.get_mut("name") {
                    point_at(name, found);
                }
                if !found.id.namespace.is_empty() {
                    let namespace = Scalar::new(found.id.namespace.clone(), Tag::Open);
                    match map.get_mut("namespace") {
                        Some(Node::Scalar(old)) => old.overwrite(&namespace),
                        _ => map.insert("namespace", namespace),
                    }
                }
            }
            Node::Seq(_) => {
                return Err(problem!("expected the name of a {}, found a list", field.target.kind).at(&mark));
            }
        }
        Ok(())
    }

    /// Whether the referrer can see into a namespace: its own, and those of a RoleBinding's accounts.
    fn sees(&self, namespace: Option<&str>) -> bool {
        let id = &self.referrer.id;
        id.cluster_scoped
            || namespace.is_none_or(|namespace| {
                namespace == id.scope() || self.account_namespaces().any(|named| named.text() == namespace)
            })
    }

    fn account_namespaces(&self) -> impl Iterator<Item = &'a Node> {
        let subjects = self
            .referrer
            .node
            .get("subjects")
            .filter(|_| self.referrer.id.gvk.kind == "RoleBinding")
            .map_or(&[][..], Node::items);
        subjects
            .iter()
            .filter(|subject| subject.text_at(&["kind"]) == "ServiceAccount")
            .filter_map(|subject| subject.get("namespace"))
    }

    fn find(
        &mut self,
        name: &str,
        namespace: Option<&str>,
        field: &Field<'_>,
        sets_namespace: bool,
    ) -> Result<Option<&'a Object>> {
        let mut found: Vec<&Object> = self.set.named(name).map(|(_, object)| object).collect();
        if !self.lookups.iter().any(|(known, _)| known == name) {
            self.lookups.push((name.into(), found.iter().copied().cloned().collect()));
        }
        let role = self.role_kind().filter(|_| field.is_role_ref);
        // A namespace in the reference is an original one if any object in sight started there.
        let is_original = |namespace: &str| {
            self.moves.get(namespace).is_some_and(|now| now.iter().any(|now| self.sees(now.as_deref())))
        };
        let referrer = &self.referrer.id;
        found.retain(|object| {
            let (id, earlier) = (&object.id, &object.history.earlier_ids);
            let was = |kind: &Gvk| earlier.iter().any(|id| kind.selects(&id.gvk));
            let is_near = referrer.cluster_scoped || id.cluster_scoped || id.scope() == referrer.scope();
            earlier.iter().any(|id| id.name == name)
                && was(field.target)
                && role.as_ref().is_none_or(was)
                && (is_near || id.gvk.kind == "ServiceAccount" && self.sees(Some(&id.namespace)))
                && namespace.is_none_or(|namespace| {
                    namespace == if is_original(namespace) { object.original_id() } else { id }.scope()
                })
        });
        for lenient in [true, false] {
            if found.len() > 1 {
                found.retain(|object| self.has_same_affixes(object, lenient));
            }
        }
        let differs =
            |a: &Object, b: &Object| a.id.name != b.id.name || sets_namespace && a.id.namespace != b.id.namespace;
        if found.iter().any(|object| differs(object, found[0])) {
            let error = problem!("the name {name} could mean any of {} objects", found.len());
            return Err(found.iter().fold(error, |error, object| error.also(object.id.to_string(), &object.mark)));
        }
        Ok(found.first().copied())
    }

    fn role_kind(&self) -> Option<Gvk> {
        let role = self.referrer.node.get("roleRef")?;
        Some(Gvk {
            group: role.get("apiGroup")?.text().into(),
            kind: role.get("kind")?.text().into(),
            ..Gvk::default()
        })
    }

    /// Whether the object went through the same last overlays as the referrer. When `lenient`,
    /// having no prefix, or no suffix, agrees with anything.
    fn has_same_affixes(&self, object: &Object, lenient: bool) -> bool {
        let agree = |a: &[Text], b: &[Text]| match a.is_empty() || b.is_empty() {
            true => lenient || a.len() == b.len(),
            false => a.ends_with(b) || b.ends_with(a),
        };
        let (ours, theirs) = (&self.referrer.history, &object.history);
        agree(&ours.prefixes, &theirs.prefixes) && agree(&ours.suffixes, &theirs.suffixes)
    }
}

fn point_at(name: &mut Scalar, object: &Object) {
    if name.text != object.id.name {
        name.overwrite(&Scalar::new(object.id.name.clone(), Tag::Open));
    }
    if object.history.wants_hash {
        name.link_names(vec![object.id.key()]);
    }
}

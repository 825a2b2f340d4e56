//! Name references: fields that name another object follow it when it is renamed.
//!
//! A field that is pointed at a suffixed object is also linked to it, for the rehash to follow.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Result, problem};
use crate::kustomize::field::config::Config;
use crate::kustomize::field::spec::{Create, FieldSpec};
use crate::kustomize::memo::{Memo, Retention};
use crate::kustomize::object::Object;
use crate::kustomize::object::id::Gvk;
use crate::kustomize::object::set::ObjectSet;
use crate::yaml::{Map, Node, Scalar, Tag, Text};

/// For each original namespace, the namespaces that its objects are in now; `None` for no namespace.
type Moves = FxHashMap<Text, FxHashSet<Option<Text>>>;

/// A name that a referrer looked up, and the objects that have had it.
struct Lookup {
    name: Text,
    objects: Vec<Object>,
}

#[derive(Default)]
pub struct Resolver {
    /// Each referrer with its references updated, and the lookups that this rests on.
    memo: Memo<(Object, Arc<Vec<Lookup>>)>,
    context: Option<Context>,
}

/// What the kept results depend on, besides their lookups.
#[derive(PartialEq)]
struct Context {
    config: Arc<Config>,
    moves: Moves,
}

impl Resolver {
    pub fn new(retention: Retention) -> Self {
        Self { memo: Memo::new(retention), context: None }
    }

    pub fn resolve(&mut self, set: &ObjectSet, config: &Arc<Config>) -> Result<ObjectSet> {
        let context = Context { config: Arc::clone(config), moves: namespace_moves(set) };
        if self.context.as_ref() != Some(&context) {
            self.memo.clear();
        }
        let resolved = self.resolve_all(set, &context);
        self.memo.sweep();
        self.context = Some(context);
        resolved
    }

    fn resolve_all(&mut self, set: &ObjectSet, context: &Context) -> Result<ObjectSet> {
        let mut fields_by_kind: FxHashMap<&Gvk, Vec<Field<'_>>> = FxHashMap::default();
        let mut positions = Vec::new();
        for (position, referrer) in set.objects().iter().enumerate() {
            let gvk = &referrer.original_id().gvk;
            if !fields_by_kind.entry(gvk).or_insert_with(|| Field::all_of(gvk, &context.config)).is_empty() {
                self.forget_if_stale(referrer, set);
                positions.push(position);
            }
        }
        let mut resolved = ObjectSet::from_iter(set.objects().iter().cloned());
        resolved.edit_at(positions, &mut self.memo, |object| {
            let referrer = &object.clone();
            let search = Search { set, moves: &context.moves, referrer, lookups: Vec::new() };
            search.follow(object, &fields_by_kind[&referrer.original_id().gvk])
        })?;
        Ok(resolved)
    }

    fn forget_if_stale(&mut self, referrer: &Object, set: &ObjectSet) {
        let Some((_, lookups)) = self.memo.get(referrer) else { return };
        if !lookups.iter().all(|lookup| lookup.holds_in(set)) {
            self.memo.forget(referrer);
        }
    }
}

impl Lookup {
    /// Whether the name still leads to the very same objects.
    fn holds_in(&self, set: &ObjectSet) -> bool {
        let present = set.named(&self.name).map(|(_, object)| object.address());
        present.eq(self.objects.iter().map(Object::address))
    }
}

fn namespace_moves(set: &ObjectSet) -> Moves {
    let mut moves = Moves::default();
    for object in set.objects().iter().filter(|object| !object.original_id().cluster_scoped) {
        let now = if object.id.cluster_scoped { None } else { Some(object.id.scope().into()) };
        moves.entry(object.original_id().scope().into()).or_default().insert(now);
    }
    moves
}

/// One field that may hold a reference.
struct Field<'a> {
    spec: &'a FieldSpec,
    /// The kind that it names.
    target: &'a Gvk,
    is_role_ref: bool,
}

impl<'a> Field<'a> {
    fn all_of(referrer: &'a Gvk, config: &'a Config) -> Vec<Self> {
        let fields = config.reference_fields(referrer);
        fields.map(|(target, spec)| Self { spec, target, is_role_ref: spec.path.ends_with("roleRef/name") }).collect()
    }
}

/// How a reference is written.
#[derive(Clone, Copy, PartialEq)]
enum Form<'a> {
    Name,
    /// A mapping with `name`. It is given the object's namespace too, whether or not it has one.
    Mapping {
        namespace: Option<&'a str>,
    },
}

/// Whether an object with no prefix, or no suffix, agrees with one that has some.
#[derive(Clone, Copy, PartialEq)]
enum NoAffix {
    AgreesWithAny,
    AgreesWithNone,
}

/// The work on one referrer.
struct Search<'a> {
    set: &'a ObjectSet,
    moves: &'a Moves,
    referrer: &'a Object,
    lookups: Vec<Lookup>,
}

impl<'a> Search<'a> {
    /// Updates the references in `object`, which is a copy of the referrer.
    fn follow(mut self, object: &mut Object, fields: &[Field<'_>]) -> Result<Arc<Vec<Lookup>>> {
        if let Some(wrong) = self.account_namespaces().find(|namespace| namespace.describe() != "a string") {
            return Err(object.blame(problem!("the namespace of a subject is {}", wrong.describe()).at(wrong.mark())));
        }
        let mut node = object.node.clone();
        for field in fields {
            let result = field.spec.visit(&mut node, Create::Nothing, &mut |found| self.update_all(found, field));
            result.map_err(|error| object.blame(error))?;
        }
        if !node.is_shared_with(&object.node) {
            object.set_node(node);
        }
        Ok(Arc::new(self.lookups))
    }

    /// A field holds one reference, or a list of them.
    fn update_all(&mut self, node: &mut Node, field: &Field<'_>) -> Result<()> {
        let references = match node {
            Node::Seq(seq) => seq.items_mut().as_mut_slice(),
            one => std::slice::from_mut(one),
        };
        for reference in references {
            self.update(reference, field).map_err(|error| error.at(reference.mark()))?;
        }
        Ok(())
    }

    /// Updates a name, or a mapping with `name` and perhaps `namespace`.
    fn update(&mut self, reference: &mut Node, field: &Field<'_>) -> Result<()> {
        match reference {
            Node::Scalar(name) if name.tag == Tag::Null => Ok(()),
            Node::Scalar(name) => {
                if let Some(found) = self.find(&name.text, Form::Name, field)? {
                    point_at(name, found);
                }
                Ok(())
            }
            Node::Map(map) => self.update_mapping(map, field),
            Node::Seq(_) => Err(problem!("expected the name of a {}, found a list", field.target.kind)),
        }
    }

    fn update_mapping(&mut self, map: &mut Map, field: &Field<'_>) -> Result<()> {
        let Some(name) = map.get("name") else {
            return Err(problem!("a reference to a {} has no name", field.target.kind));
        };
        let form = Form::Mapping { namespace: map.get("namespace").map(Node::text) };
        let Some(found) = self.find(name.text(), form, field)? else { return Ok(()) };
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
        Ok(())
    }

    /// Whether the referrer can see into a namespace: its own, and those of a RoleBinding's accounts.
    fn sees(&self, namespace: Option<&str>) -> bool {
        let Some(namespace) = namespace else { return true };
        let id = &self.referrer.id;
        id.cluster_scoped || namespace == id.scope() || self.account_namespaces().any(|named| named.text() == namespace)
    }

    /// The `namespace` of each ServiceAccount among a RoleBinding's subjects.
    fn account_namespaces(&self) -> impl Iterator<Item = &'a Node> {
        let is_role_binding = self.referrer.id.gvk.kind == "RoleBinding";
        let subjects = if is_role_binding { self.referrer.node.items_at(&["subjects"]) } else { &[] };
        subjects
            .iter()
            .filter(|subject| subject.text_at(&["kind"]) == "ServiceAccount")
            .filter_map(|subject| subject.get("namespace"))
    }

    /// The object that a reference means, if it means one that may have been renamed.
    fn find(&mut self, name: &str, form: Form<'_>, field: &Field<'_>) -> Result<Option<&'a Object>> {
        let mut found = self.look_up(name);
        found.retain(|object| {
            was_called(object, name) && was_of_kind(object, field.target) && self.can_refer_to(object)
        });
        if field.is_role_ref
            && let Some(role) = self.role_kind()
        {
            found.retain(|object| was_of_kind(object, &role));
        }
        if let Form::Mapping { namespace: Some(namespace) } = form {
            found.retain(|object| self.is_in(object, namespace));
        }
        for no_affix in [NoAffix::AgreesWithAny, NoAffix::AgreesWithNone] {
            if found.len() > 1 {
                found.retain(|object| self.has_same_affixes(object, no_affix));
            }
        }
        let Some(&first) = found.first() else { return Ok(None) };
        // Several objects are no trouble if each would give the reference the same text.
        let writes_namespace = form != Form::Name;
        let differs = |other: &Object| {
            other.id.name != first.id.name || (writes_namespace && other.id.namespace != first.id.namespace)
        };
        if found.iter().any(|object| differs(object)) {
            let mut error = problem!("the name {name} could mean any of {} objects", found.len());
            for object in found {
                error = error.also(object.id.to_string(), &object.mark);
            }
            return Err(error);
        }
        Ok(Some(first))
    }

    /// The objects that have had `name`. The answer is noted, because the result depends on it.
    fn look_up(&mut self, name: &str) -> Vec<&'a Object> {
        let found: Vec<&Object> = self.set.named(name).map(|(_, object)| object).collect();
        if !self.lookups.iter().any(|lookup| lookup.name == name) {
            self.lookups.push(Lookup { name: name.into(), objects: found.iter().copied().cloned().collect() });
        }
        found
    }

    fn can_refer_to(&self, object: &Object) -> bool {
        let referrer = &self.referrer.id;
        let id = &object.id;
        if referrer.cluster_scoped || id.cluster_scoped || id.scope() == referrer.scope() {
            return true;
        }
        id.gvk.kind == "ServiceAccount" && self.sees(Some(&id.namespace))
    }

    /// A namespace in a reference is an original one if any object in sight started there.
    fn is_in(&self, object: &Object, namespace: &str) -> bool {
        let is_original =
            self.moves.get(namespace).is_some_and(|places| places.iter().any(|now| self.sees(now.as_deref())));
        let id = if is_original { object.original_id() } else { &object.id };
        id.scope() == namespace
    }

    fn role_kind(&self) -> Option<Gvk> {
        let role = self.referrer.node.get("roleRef")?;
        Some(Gvk {
            group: role.get("apiGroup")?.text().into(),
            kind: role.get("kind")?.text().into(),
            ..Gvk::default()
        })
    }

    /// Whether the object went through the same last overlays as the referrer.
    fn has_same_affixes(&self, object: &Object, no_affix: NoAffix) -> bool {
        let agree = |a: &[Text], b: &[Text]| {
            if a.is_empty() != b.is_empty() {
                return no_affix == NoAffix::AgreesWithAny;
            }
            a.ends_with(b) || b.ends_with(a)
        };
        let referrer = &self.referrer.history;
        agree(&referrer.prefixes, &object.history.prefixes) && agree(&referrer.suffixes, &object.history.suffixes)
    }
}

fn was_called(object: &Object, name: &str) -> bool {
    object.history.earlier_ids.iter().any(|id| id.name == name)
}

fn was_of_kind(object: &Object, kind: &Gvk) -> bool {
    object.history.earlier_ids.iter().any(|id| kind.selects(&id.gvk))
}

fn point_at(name: &mut Scalar, object: &Object) {
    if name.text != object.id.name {
        name.overwrite(&Scalar::new(object.id.name.clone(), Tag::Open));
    }
    if object.history.wants_hash {
        name.link_names(vec![object.id.key()]);
    }
}

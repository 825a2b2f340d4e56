//! The objects of one cluster that differ between two versions.

use rustc_hash::FxHashMap;

use super::images::{self, ImageChange};
use super::immutable;
use super::members::{Member, Members};
use super::pruning::{self, Fate};
use super::releases::is_noise;
use crate::change::{Cover, FieldChange, Key, Side, Stems, Veil, field_changes};
use crate::flux::has_switch;
use crate::flux::helm::is_hook;
use crate::kustomize::Object;
use crate::render::{Rendered, Resource, Visit, stem};
use crate::yaml::{self, Node, Text};

/// An object of one version, with the Kustomization that renders it.
#[derive(Clone, Copy)]
pub struct Held<'a> {
    pub member: &'a Member<'a>,
    pub visit: &'a Visit,
    pub rendered: &'a Rendered,
    pub resource: &'a Resource,
}

pub enum Pair<'a> {
    Added(Held<'a>),
    Changed { before: Held<'a>, after: Held<'a> },
    Removed(Held<'a>),
}

pub struct ObjectChange {
    /// For a generated object with new content, without its suffix.
    pub key: Key,
    pub action: Action,
    pub images: Vec<ImageChange>,
}

pub enum Action {
    Added(Node),
    Changed(Update),
    Removed(Fate),
}

pub struct Update {
    pub fields: Vec<FieldChange>,
    pub has_new_suffix: bool,
    /// If it comes from another Kustomization.
    pub moved: Option<Move>,
    /// The fields that the API server does not let change.
    pub immutable: Vec<&'static str>,
    /// Whether Flux recreates it for those.
    pub is_forced: bool,
    /// Whether Flux has been told to leave it as it is.
    pub is_ignored: bool,
}

#[derive(Debug)]
pub struct Move {
    pub from: Option<String>,
    pub to: Option<String>,
    /// Whether the Kustomization that it leaves would prune it, if Flux comes to that one first.
    pub may_be_pruned: bool,
}

/// Where an object is applied.
type Address<'a> = (Option<&'a Text>, Key);

impl<'a> Held<'a> {
    fn all_of(member: &'a Member<'a>, visit: Option<&'a Visit>) -> Vec<Self> {
        let Some(visit @ Visit { outcome: Ok(rendered), .. }) = visit else { return Vec::new() };
        rendered.resources.iter().map(|resource| Self { member, visit, rendered, resource }).collect()
    }

    pub fn object(&self) -> &'a Object {
        &self.resource.object
    }

    fn address(&self) -> Address<'a> {
        (self.visit.destination(), Key::of(&self.object().id))
    }

    /// Without the suffix, if it is named after its content.
    fn lasting_address(&self) -> Address<'a> {
        let (destination, key) = self.address();
        (destination, key.with_name(stem(self.object()).unwrap_or(&key.name)))
    }

    pub fn veil(&self) -> Veil<'a> {
        Veil::new(self.rendered, self.resource)
    }

    pub fn is_ignored(&self) -> bool {
        if let Some(release) = &self.visit.release {
            return self.rendered.is_plain_crd(self.object()) && !release.updates_crds();
        }
        let switches = [("reconcile", "disabled"), ("ssa", "ignore"), ("ssa", "ifnotpresent")];
        switches.iter().any(|(name, value)| has_switch(&self.object().node, name, value))
    }
}

impl<'a> Pair<'a> {
    pub fn sides(&self) -> impl Iterator<Item = Held<'a>> {
        match *self {
            Self::Added(only) | Self::Removed(only) => vec![only].into_iter(),
            Self::Changed { before, after } => vec![before, after].into_iter(),
        }
    }

    pub fn latest(&self) -> Held<'a> {
        let (Self::Added(latest) | Self::Removed(latest) | Self::Changed { after: latest, .. }) = *self;
        latest
    }

    pub fn renaming(&self) -> Option<[Text; 2]> {
        let Self::Changed { before, after } = self else { return None };
        let names = [before, after].map(|side| side.veil().text(&side.object().id.name));
        (before.object().id.name != after.object().id.name).then_some(names)
    }
}

/// Those that differ, in the order of their Kustomizations.
pub fn pair_up<'a>(members: &'a Members<'a>) -> Vec<Pair<'a>> {
    let mut pairs = Vec::new();
    let mut gone = Vec::new();
    for member in members.pairs.iter().filter(|member| member.is_comparable && !member.is_untouched()) {
        gone.extend(pair_up_within(member, &mut pairs));
    }
    if gone.is_empty() {
        return pairs;
    }
    let all_now = members.pairs.iter().flat_map(|member| Held::all_of(member, member.after));
    let now: FxHashMap<Address<'a>, Held<'a>> = all_now.map(|held| (held.address(), held)).collect();
    let mut added: FxHashMap<Address<'a>, usize> = FxHashMap::default();
    for (position, pair) in pairs.iter().enumerate() {
        if let Pair::Added(held) = pair {
            added.insert(held.lasting_address(), position);
        }
    }
    for before in gone {
        let successor = added.remove(&before.lasting_address());
        match (successor, now.get(&before.address())) {
            (Some(position), _) => pairs[position] = Pair::Changed { before, after: pairs[position].latest() },
            (None, Some(&after)) => pairs.push(Pair::Changed { before, after }),
            (None, None) => pairs.push(Pair::Removed(before)),
        }
    }
    pairs
}

/// Gives the objects that the Kustomization no longer has.
fn pair_up_within<'a>(member: &'a Member<'a>, pairs: &mut Vec<Pair<'a>>) -> Vec<Held<'a>> {
    // With another `kubeConfig`, the inventory still has the same objects.
    let identity = |held: &Held<'a>| held.lasting_address().1;
    let old = Held::all_of(member, member.before);
    let mut unpaired: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (position, held) in old.iter().enumerate().rev() {
        unpaired.entry(identity(held)).or_default().push(position);
    }
    for after in Held::all_of(member, member.after) {
        match unpaired.get_mut(&identity(&after)).and_then(Vec::pop).map(|position| old[position]) {
            Some(before) if before.object().node == after.object().node => {}
            Some(before) => pairs.push(Pair::Changed { before, after }),
            None => pairs.push(Pair::Added(after)),
        }
    }
    let mut gone = Vec::from_iter(unpaired.into_values().flatten());
    gone.sort_unstable();
    gone.into_iter().map(|position| old[position]).collect()
}

pub fn stems<'a>(pairs: &[Pair<'a>]) -> Stems<'a> {
    let renamed = pairs.iter().filter(|pair| pair.renaming().is_some()).flat_map(Pair::sides);
    renamed.map(|side| side.object()).filter_map(|object| Some((object.id.name.as_str(), stem(object)?))).collect()
}

impl ObjectChange {
    /// `None` if nothing but noise differs.
    pub fn of(pair: &Pair<'_>, members: &Members<'_>, stems: &Stems<'_>) -> Option<Self> {
        let latest = pair.latest();
        let id = &latest.object().id;
        let name = if pair.renaming().is_some() { stem(latest.object()).unwrap_or(&id.name) } else { &id.name };
        let key = Key { name: Text::new(name), ..Key::of(id) };
        let key = latest.veil().key(&key);
        let (action, images) = match pair {
            Pair::Added(added) => {
                let shown = added.veil().node(&added.object().node, Cover::None, 0);
                (Action::Added(shown), images::changes(None, added))
            }
            Pair::Changed { before, after } => {
                (Action::Changed(Update::of(before, after, members, stems)), images::changes(Some(before), after))
            }
            Pair::Removed(removed) => (Action::Removed(pruning::fate(removed, members)), Vec::new()),
        };
        let is_noise = matches!(&action, Action::Changed(update) if update.fields.is_empty() && update.moved.is_none());
        (!is_noise || latest.visit.release.is_none()).then_some(Self { key, action, images })
    }

    pub(super) fn fingerprint(&self) -> String {
        let action = match &self.action {
            Action::Added(node) => yaml::to_json(node),
            Action::Changed(Update { fields, has_new_suffix, moved, immutable, is_forced, is_ignored }) => {
                let fields = Vec::from_iter(fields.iter().map(FieldChange::fingerprint));
                let is_recreated = *is_forced && !immutable.is_empty();
                format!("{fields:?} {has_new_suffix} {moved:?} {immutable:?} {is_recreated} {is_ignored}")
            }
            Action::Removed(fate) => format!("{fate:?}"),
        };
        format!("{:?} {action}", self.key)
    }
}

impl Update {
    fn of(before: &Held<'_>, after: &Held<'_>, members: &Members<'_>, stems: &Stems<'_>) -> Self {
        let (old, new) = (before.object(), after.object());
        let [old_side, new_side] = [before, after].map(|held| Side { node: &held.object().node, veil: held.veil() });
        let mut fields = field_changes(&old_side, &new_side, stems);
        let has_new_suffix = old.id.name != new.id.name;
        fields.retain(|change| !change.path.starts_with(&["metadata", "name"]));
        let has_moved = !std::ptr::eq(before.member, after.member);
        let moved = has_moved.then(|| Move {
            from: before.visit.name(),
            to: after.visit.name(),
            may_be_pruned: !has_new_suffix && pruning::fate(before, members) == Fate::Pruned,
        });
        let is_ignored = after.is_ignored();
        // Helm makes a hook anew each time.
        let is_new_object = has_new_suffix || (after.visit.release.is_some() && is_hook(new));
        let immutable = if is_new_object || is_ignored { Vec::new() } else { immutable::changed_fields(old, new) };
        if after.visit.release.is_some() && immutable.is_empty() {
            fields.retain(|change| !is_noise(change));
        }
        Self {
            fields,
            has_new_suffix,
            moved,
            immutable,
            is_forced: after.visit.spec.as_ref().is_some_and(|spec| spec.force)
                || has_switch(&new.node, "force", "enabled"),
            is_ignored,
        }
    }
}

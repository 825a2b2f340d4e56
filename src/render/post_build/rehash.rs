//! The rehash: a generated object whose content changed after the build gets the suffix that
//! kustomize would give its final content, and the scalars that the build linked to it follow.

use rustc_hash::FxHashMap;

use crate::diagnostic::Result;
use crate::kustomize::hash::{self, CONTENT_FIELDS, SUFFIX_LENGTH};
use crate::kustomize::{Memo, Object, Retention, Stage};
use crate::yaml::{Scalar, Text};

/// An object before and after decryption and substitution.
pub struct Change {
    pub built: Object,
    pub now: Object,
    /// The key that links to it have, if it has a suffix.
    pub key: Option<Text>,
    /// The keys of the objects whose names it holds, its own included.
    pub links: Vec<Text>,
    /// Those of them that stand in its hashed content, where `vars` can put them.
    content_links: Vec<Text>,
    /// Its name, unless those links change its content again.
    name: Text,
}

/// A name as the build left it, as substitution left it, and as it ends up.
#[derive(Clone, PartialEq)]
struct Rename {
    key: Text,
    built: Text,
    substituted: Text,
    new: Text,
}

/// The name of a suffixed object without its suffix.
pub fn stem(object: &Object) -> Option<&str> {
    if !object.history.wants_hash {
        return None;
    }
    let name = &object.id.name;
    name.get(..name.len().checked_sub(SUFFIX_LENGTH + 1)?)
}

fn name_for(built: &Object, now: &Object) -> Result<Text> {
    let Some(stem) = stem(now) else { return Ok(now.id.name.clone()) };
    if CONTENT_FIELDS.iter().all(|field| built.node.get(field) == now.node.get(field)) {
        return Ok(now.id.name.clone());
    }
    let suffix = hash::suffix(&now.node).map_err(|error| now.blame(error))?;
    Ok(format!("{stem}-{suffix}").into())
}

impl Change {
    pub fn new(built: &Object, now: Object) -> Result<Self> {
        let mut links = Vec::new();
        now.node.for_each_value(&mut |scalar| links.extend_from_slice(scalar.linked_names()));
        links.sort();
        links.dedup();
        let key = built.history.wants_hash.then(|| built.id.key());
        let mut content_links = Vec::new();
        if key.is_some() {
            for content in CONTENT_FIELDS.iter().filter_map(|field| now.node.get(field)) {
                content.for_each_value(&mut |scalar| content_links.extend_from_slice(scalar.linked_names()));
            }
        }
        Ok(Self { name: name_for(built, &now)?, built: built.clone(), now, key, links, content_links })
    }
}

pub struct Rehasher {
    followed: Memo<Followed>,
}

/// An object after its links have followed some renames.
struct Followed {
    renames: Vec<Rename>,
    object: Object,
}

impl Rehasher {
    pub fn new(retention: Retention) -> Self {
        Self { followed: Memo::new(retention) }
    }

    pub fn rehash(&mut self, changes: &[&Change]) -> Result<Vec<Object>> {
        let mut names = Names {
            generated: changes.iter().filter_map(|change| Some((change.key.as_ref()?, *change))).collect(),
            settled: FxHashMap::default(),
        };
        let mut objects = Vec::with_capacity(changes.len());
        for change in changes {
            objects.push(self.renamed(&change.now, names.renames(&change.links)?));
        }
        self.followed.sweep();
        Ok(objects)
    }

    fn renamed(&mut self, object: &Object, renames: Vec<Rename>) -> Object {
        if renames.is_empty() {
            return object.clone();
        }
        if let Some(known) = self.followed.get(object)
            && known.renames == renames
        {
            return known.object.clone();
        }
        let mut renamed = follow(object, &renames);
        let stage = if renamed.id.name == object.id.name { Stage::Reference } else { Stage::Hash };
        renamed.note(|| stage.at(None));
        self.followed.insert(object, || Followed { renames, object: renamed.clone() });
        renamed
    }
}

struct Names<'a> {
    generated: FxHashMap<&'a Text, &'a Change>,
    /// The names of the objects that hold other names in their content.
    settled: FxHashMap<&'a Text, Text>,
}

impl<'a> Names<'a> {
    fn renames(&mut self, keys: &[Text]) -> Result<Vec<Rename>> {
        let mut renames = Vec::new();
        for key in keys {
            // A link may lead to an object that is only local configuration.
            let Some((&key, &change)) = self.generated.get_key_value(key) else { continue };
            let new = self.final_name(key, change)?;
            if new != change.built.id.name {
                renames.push(Rename {
                    key: key.clone(),
                    built: change.built.id.name.clone(),
                    substituted: change.now.id.name.clone(),
                    new,
                });
            }
        }
        Ok(renames)
    }

    fn final_name(&mut self, key: &'a Text, change: &'a Change) -> Result<Text> {
        if change.content_links.is_empty() {
            return Ok(change.name.clone());
        }
        if let Some(name) = self.settled.get(key) {
            return Ok(name.clone());
        }
        // No name can be the hash of content that holds it. In such a circle the content counts
        // with the name as substitution left it.
        self.settled.insert(key, change.now.id.name.clone());
        let content = follow(&change.now, &self.renames(&change.content_links)?);
        let name = name_for(&change.built, &content)?;
        self.settled.insert(key, name.clone());
        Ok(name)
    }
}

fn follow(object: &Object, renames: &[Rename]) -> Object {
    let mut node = object.node.clone();
    node.edit_linked(&mut |scalar| rename_in(scalar, renames));
    let mut object = object.clone();
    object.set_node(node);
    object
}

/// A scalar holds the names of its links in their order. In an object that opted out of
/// substitution they still have their variables.
fn rename_in(scalar: &mut Scalar, renames: &[Rename]) {
    let mut text = String::new();
    let mut rest = scalar.text.as_str();
    for rename in scalar.linked_names().iter().filter_map(|key| renames.iter().find(|rename| rename.key == *key)) {
        if let Some((before, after)) =
            rest.split_once(rename.substituted.as_str()).or_else(|| rest.split_once(rename.built.as_str()))
        {
            text.extend([before, &rename.new]);
            rest = after;
        }
    }
    scalar.text = (text + rest).into();
}

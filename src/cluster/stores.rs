//! What we keep in a cluster about one target, and moving it when its name or its namespace changes.
//!
//! A move is a copy and then a deletion. While there are two copies each names the other, so a run
//! that finds either one after a crash can finish the work.

use std::path::Path;
use std::rc::Rc;

use super::client::Cluster;
use super::failure::{Failure, Result};
use super::inventory::{Found, Header, Identity, Inventory, InventoryStore, Location, Namespaces, Search, Target};
use super::patch_only::PatchStore;
use crate::diagnostic::{Code, problem};
use crate::event::{Event, Mode};
use crate::yaml::Text;

pub struct Stores {
    cluster: Rc<Cluster>,
    inventory: Rc<InventoryStore>,
    patches: PatchStore,
}

impl Stores {
    /// Opens what `search` has found. This may write already, to begin or to finish a move.
    pub async fn open(cluster: &Rc<Cluster>, search: &Search<'_>, found: Found, mode: Mode) -> Result<Self> {
        let Found { inventory, taken_over, named_location, duplicates } = found;
        if let Some(location) = taken_over {
            let name = match search.kustomization {
                Some(owner) if search.target.identity == Identity::Folder => format!("the Flux Kustomization {owner}"),
                _ => format!("`{}`", search.target.label),
            };
            let takes = if mode == Mode::Write { "takes" } else { "would take" };
            cluster.emit(Event::Notice(format!("{name} {takes} over the folder's inventory {location}")));
        }
        let stores =
            Self::around(cluster, InventoryStore::new(cluster, &search.target.folder, mode, inventory)).await?;
        if mode == Mode::Write {
            stores.inventory.warn_of_watcher();
        }
        stores.absorb_other_copy().await?;
        if let Some(location) = named_location {
            stores.move_to(location, |header| search.sign(header)).await?;
        }
        stores.inventory.edit_header(|header| search.sign(header));
        for duplicate in duplicates {
            stores.inventory.edit_header(|header| header.other_copy = Some(duplicate.location().clone()));
            stores.absorb_other_copy().await?;
        }
        Ok(stores)
    }

    /// For `--no-inventory`: they start empty and are never stored.
    pub async fn in_memory(cluster: &Rc<Cluster>, target: &Target) -> Result<Self> {
        Self::around(cluster, InventoryStore::new(cluster, &target.folder, Mode::DryRun, Default::default())).await
    }

    /// For an inventory that was found without its folder.
    pub(super) async fn of_inventory(cluster: &Rc<Cluster>, inventory: Inventory, mode: Mode) -> Result<Self> {
        let inventory = InventoryStore::new(cluster, Path::new(""), mode, inventory);
        inventory.warn_of_watcher();
        Self::around(cluster, inventory).await
    }

    async fn around(cluster: &Rc<Cluster>, inventory: InventoryStore) -> Result<Self> {
        let inventory = Rc::new(inventory);
        let patches = PatchStore::open(Rc::clone(cluster), Rc::clone(&inventory)).await?;
        Ok(Self { cluster: Rc::clone(cluster), inventory, patches })
    }

    pub fn inventory(&self) -> &InventoryStore {
        &self.inventory
    }

    pub(super) fn patches(&self) -> &PatchStore {
        &self.patches
    }

    /// After a whole apply: takes the inventory out of a namespace that has none of the objects any
    /// more, and that may soon be deleted.
    pub async fn follow_objects(&self, namespaces: &Namespaces, given_home: Option<&Text>) -> Result<()> {
        let location = self.inventory.contents().location().clone();
        let may_stay = self.inventory.contents().header().has_given_home || namespaces.contains(&location.namespace);
        let home = match (given_home, namespaces.main()) {
            (Some(given), _) if *given != location.namespace => given,
            (None, Some(main)) if !may_stay => main,
            _ => return Ok(()),
        };
        match self.move_to(Location { namespace: home.clone(), ..location.clone() }, |_| {}).await {
            Err(Failure::Refused(error)) => {
                let warning =
                    problem!("the inventory {location} cannot move to the namespace {home}: {}", error.message)
                        .code(Code::NotPruned);
                self.cluster.emit(Event::Warning(warning.help("keep its namespace, or nothing will be pruned")));
                Ok(())
            }
            moved => moved,
        }
    }

    async fn move_to(&self, location: Location, sign: impl FnOnce(&mut Header)) -> Result<()> {
        if !self.inventory.is_persistent() || !self.inventory.contents().is_stored() {
            return Ok(());
        }
        self.inventory.edit_header(|header| header.other_copy = Some(location.clone()));
        self.inventory.save().await?;
        self.patches.copy_to(&location).await?;
        self.inventory.continue_at(location, sign).await?;
        self.delete_other_copy().await
    }

    async fn absorb_other_copy(&self) -> Result<()> {
        self.inventory.take_entries_of_other_copy().await?;
        self.delete_other_copy().await
    }

    async fn delete_other_copy(&self) -> Result<()> {
        let other_copy = self.inventory.contents().header().other_copy.clone();
        let Some(location) = other_copy else { return Ok(()) };
        if !self.inventory.is_persistent() {
            return Ok(());
        }
        self.inventory.save().await?;
        self.inventory.delete_copy_at(&location).await?;
        self.patches.delete_copy_at(&location).await?;
        self.inventory.edit_header(|header| header.other_copy = None);
        self.inventory.save().await
    }
}

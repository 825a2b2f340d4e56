//! What we keep in a cluster about one target.

use std::rc::Rc;

use super::client::Cluster;
use super::failure::Result;
use super::inventory::InventoryStore;
use super::patch_only::PatchStore;

pub struct Stores {
    inventory: Rc<InventoryStore>,
    patches: PatchStore,
}

impl Stores {
    pub async fn open(cluster: &Rc<Cluster>, inventory: InventoryStore) -> Result<Self> {
        let inventory = Rc::new(inventory);
        let patches = PatchStore::open(Rc::clone(cluster), Rc::clone(&inventory)).await?;
        Ok(Self { inventory, patches })
    }

    pub fn inventory(&self) -> &InventoryStore {
        &self.inventory
    }

    pub(super) fn patches(&self) -> &PatchStore {
        &self.patches
    }
}

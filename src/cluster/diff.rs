//! What an apply would change, from the server's own dry run.

use futures::StreamExt;

use super::Session;
use super::patch_only::{restored, split};
use super::plan::{Action, Send, Step};
use crate::change::Key;
use crate::change::Mask;
use crate::change::{Difference, States};
use crate::cluster::client::{Detail, IN_FLIGHT, IgnoreStatus};
use crate::cluster::json::text;
use crate::diagnostic::{Diagnostic, Result};
use crate::event::Change;
use crate::kustomize::hash::SUFFIX_LENGTH;
use crate::render::{Rendered, Resource, stem};
use crate::yaml::Text;

#[derive(Default)]
pub struct Preview {
    pub differences: Vec<Difference>,
    pub pruned: Vec<Key>,
    pub failures: Vec<Diagnostic>,
}

/// An error of the server's about an object, fit to be shown.
pub(super) fn blame(mask: &Mask, error: Diagnostic, key: &Key, object: &crate::kustomize::Object) -> Diagnostic {
    object.blame(error.reworded(|text| mask.message(text)).about(key))
}

impl Session {
    pub async fn preview(&mut self, rendered: &Rendered) -> Result<Preview> {
        let plan = self.plan(rendered).await?;
        let session = &*self;
        let compare = async |(step, resource): (&Step, &Resource)| {
            let result = match &step.action {
                Action::Send(send) if !session.is_current(send) => session.compare(send, resource, rendered).await,
                Action::Refuse(error) => Err(error.clone()),
                _ => Ok(None),
            };
            result.map_err(|error| blame(&Mask::new(rendered, resource), error, &step.key, &resource.object))
        };
        let mut preview = Preview::default();
        for result in futures::stream::iter(plan.steps.iter().zip(&rendered.resources))
            .map(compare)
            .buffered(IN_FLIGHT)
            .collect::<Vec<_>>()
            .await
        {
            match result {
                Ok(difference) => preview.differences.extend(difference),
                Err(error) if error.is_passing => return Err(error),
                Err(error) => preview.failures.push(error),
            }
        }
        self.remember_desired(plan, rendered, preview.failures.is_empty());
        let removals = self.removals().await?;
        preview.pruned = removals.deletions().map(|removal| removal.address.key.clone()).collect();
        for key in &removals.withdrawn {
            let record = &self.patches[key];
            let Some(address) = self.cluster.address_of(key, &record.version).await? else { continue };
            let before = self.cluster.api().get(address.path(), Detail::Whole).await?.unwrap_or_default();
            let after = restored(&before, record, &self.patch_manager());
            preview.differences.extend(Difference::new(
                key,
                None,
                States::new(before, after),
                &Mask::for_kind(rendered, &key.kind),
            ));
        }
        Ok(preview)
    }

    async fn compare(&self, send: &Send, resource: &Resource, rendered: &Rendered) -> Result<Option<Difference>> {
        let (key, mask) = (&send.address.key, Mask::new(rendered, resource));
        if send.is_patch_only {
            let (before, trial, record) = self.preview_patch(send).await?;
            let after = restored(&trial, &split(&record, &trial, &self.patch_manager()).1, &self.patch_manager());
            return Ok(Difference::new(key, None, States::new(before, after), &mask));
        }
        let answered = self.attempt(send, rendered, true).await?;
        let after = answered.response.map_or_else(|| send.body.clone(), |response| response.body);
        let replaces = match stem(&resource.object).filter(|_| matches!(answered.change, Change::Created)) {
            Some(stem) if send.replaces.is_none() => self.newest_with_stem(send, stem).await?,
            Some(_) => send.replaces.clone(),
            None => None,
        };
        let name = replaces.as_ref().or(send.live.as_ref().map(|_| &key.name));
        let before = match name {
            Some(name) => self.cluster.api().get(send.address.collection.item(name), Detail::Whole).await?,
            None => None,
        };
        Ok(Difference::new(
            key,
            replaces.filter(|_| before.is_some()),
            States::new(before.unwrap_or_default(), after),
            &mask,
        ))
    }

    /// A predecessor that someone else applied, such as Flux.
    async fn newest_with_stem(&self, send: &Send, stem: &str) -> Result<Option<Text>> {
        let all = self
            .cluster
            .api()
            .list(&send.address.collection, Detail::Metadata)
            .await
            .ignore_status(&[403, 404])?
            .unwrap_or_default();
        let is_suffix =
            |suffix: &str| suffix.len() == SUFFIX_LENGTH && suffix.chars().all(|c| "2456789bcdfghkmt".contains(c));
        let kin = all.iter().filter(|object| {
            text(object, "/metadata/name")
                .rsplit_once('-')
                .is_some_and(|(other, suffix)| other == stem && is_suffix(suffix))
        });
        Ok(kin
            .max_by_key(|object| text(object, "/metadata/creationTimestamp"))
            .map(|object| text(object, "/metadata/name").into()))
    }
}

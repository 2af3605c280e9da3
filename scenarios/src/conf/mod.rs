//! A folder of Hadoop's config files, read as they are.

mod properties;
mod xml;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use properties::Properties;
use schedlab_settings::{Fault, Origin, Settings};
use xml::Dialect;

use crate::{Error, text::TextFile};

const CAPACITY_FILE: &str = "capacity-scheduler.xml";
/// Later files override earlier ones.
const PROPERTY_FILES: [&str; 4] = ["sls-runner.xml", "yarn-site.xml", CAPACITY_FILE, "resource-types.xml"];
const ROOT_QUEUES: &str = "yarn.scheduler.capacity.root.queues";
const ALLOCATION_FILE: &str = "yarn.scheduler.fair.allocation.file";
const RULES_FILE: &str = "yarn.scheduler.capacity.mapping-rule-json-file";
const RULES: &str = "yarn.scheduler.capacity.mapping-rule-json";

/// The settings of a conf folder.
#[derive(Clone, Debug)]
pub struct Conf {
    pub settings: Arc<Settings>,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
    /// Values that replace others or have no effect, and files that are named and not there.
    pub warnings: Vec<Fault>,
}

impl Conf {
    /// Every file is optional, and so is the folder. `overrides` win even over final properties.
    pub fn read(folder: Option<&Path>, overrides: &Settings) -> Result<Self, Error> {
        if let Some(path) = folder.filter(|path| !path.is_dir()) {
            return Err(Error::at(path, 0, "not a folder; give the one that holds yarn-site.xml and its like"));
        }
        let find = |name: &str| Some(folder?.join(name)).filter(|path| path.is_file());
        let (mut properties, mut files) = (Properties::default(), Vec::new());
        for path in PROPERTY_FILES.into_iter().filter_map(find) {
            properties.add(&xml::read(&path, Dialect::Properties, &mut files)?);
        }
        let Properties { mut settings, mut warnings, .. } = properties;
        if find(CAPACITY_FILE).is_none() && settings.get(ROOT_QUEUES).or(overrides.get(ROOT_QUEUES)).is_none() {
            add_default_queue(&mut settings);
        }
        overrides.iter().for_each(|(key, setting)| settings.set(key, &setting.value, setting.origin.clone()));
        let mut settings = properties::expand(&settings)?;

        // A path is usually one on the ResourceManager's machine, and the file has been copied beside the others.
        let mut named_by = |key: &str| {
            let setting = settings.get(key)?;
            let path = setting.value.trim();
            let found = find(path).or_else(|| find(path.rsplit(['/', '\\']).next()?));
            if found.is_none() {
                let cause = format!("there is no file {path}, nor one of that name in the conf folder");
                warnings.push(Fault { origin: Some(setting.origin.clone()), key: key.into(), cause });
            }
            found
        };
        let allocations = named_by(ALLOCATION_FILE).or_else(|| find("fair-scheduler.xml"));
        let rules = named_by(RULES_FILE).filter(|_| settings.get(RULES).is_none_or(|inline| inline.value.is_empty()));
        if let Some(path) = allocations {
            settings.allocations = Some(Arc::new(xml::read(&path, Dialect::Allocations, &mut files)?));
        }
        if let Some(path) = rules {
            let file = TextFile::read(&path)?;
            settings.set(RULES, &file.text, file.origin(0));
            files.push(path);
        }
        Ok(Self { settings: Arc::new(settings), files, warnings })
    }
}

/// Stands in for the file that Hadoop ships.
fn add_default_queue(settings: &mut Settings) {
    for (key, value) in [(ROOT_QUEUES, "default"), ("yarn.scheduler.capacity.root.default.capacity", "100")] {
        if settings.get(key).is_none() {
            settings.set(key, value, Origin { file: "the default queue".into(), line: 0 });
        }
    }
}

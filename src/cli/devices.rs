//! Lists the devices, and opens those that the flags choose.

use std::rc::Rc;

use serde_json::{Value, json};

use super::arguments::{EngineFlags, given};
use crate::base::error::{Error, Result, require};
use crate::cpu::{Cpu, Pool, Threads};
use crate::engine::{Backend, Devices, Engine};
use crate::gpu::{AdapterId, AdapterInfo, Rankings, numbered_adapters};
use crate::options::EngineOptions;
use crate::options::fields::Field;

/// The devices as a table, or as JSON.
pub fn list(as_json: bool) -> String {
    let (gpus, threads) = (pollster::block_on(numbered_adapters()), Threads::on_all_cores().0);
    if as_json {
        let describe = |(number, it): (usize, &AdapterInfo)| json!({ "number": number, "name": it.name, "software": it.software, "limits": it.limits });
        let gpus: Value = gpus.iter().enumerate().map(describe).collect();
        return json!({ "gpus": gpus, "cpu": { "threads": threads } }).to_string();
    }
    let line = |(number, it): (usize, &AdapterInfo)| {
        format!("{number:>3}  {}{}\n", it.name, if it.software { " (software)" } else { "" })
    };
    format!("{}cpu  {threads} threads", gpus.iter().enumerate().map(line).collect::<String>())
}

/// What an engine is opened with.
#[derive(Clone)]
pub struct Choice {
    backend: Option<Backend>,
    adapters: Vec<AdapterId>,
    threads: usize,
}

impl Choice {
    pub fn new(flags: &EngineFlags) -> Result<Self> {
        let EngineOptions { backend, workers, .. } = EngineOptions::read("flags", given(flags))?;
        let threads = workers.unwrap_or(usize::MAX).min(Threads::on_all_cores().0);
        let mut choice =
            Self { backend: backend.and_then(|it| it.0), adapters: Vec::new(), threads };
        if flags.device == ["cpu"] {
            require!(choice.backend != Some(Backend::Gpu), "The device cpu is not a GPU.");
            choice.backend = choice.backend.or(Some(Backend::Cpu));
        } else if !flags.device.is_empty() {
            let all = pollster::block_on(numbered_adapters());
            for word in &flags.device {
                choice.adapters.extend(adapters_for(word, &all)?);
            }
        }
        Ok(choice)
    }

    /// The choices for so many files. Several GPUs share the rows of one file, or else take turns at files.
    pub fn for_files(self, files: usize) -> Vec<Self> {
        if files < self.adapters.len() || self.adapters.is_empty() {
            return vec![self];
        }
        self.adapters.iter().map(|&id| Self { adapters: vec![id], ..self.clone() }).collect()
    }

    /// Shares its threads among engines of a CPU's `backend`, for so many files at once.
    pub fn shares(&self, backend: Backend, files: usize) -> Vec<Self> {
        let engines = files.min(self.threads).max(1);
        let share = |number: usize| Self {
            backend: Some(backend),
            adapters: Vec::new(),
            threads: (self.threads + number) / engines,
        };
        (0..engines).map(share).collect()
    }

    pub async fn open(&self) -> Result<Engine> {
        let pool = (self.threads > 1).then(|| Rc::new(Threads(self.threads)) as Rc<dyn Pool>);
        let cpu = Cpu { pool, ..Cpu::default() };
        let devices = Devices::open(self.backend, &self.adapters, cpu, Rankings::default()).await?;
        Ok(Engine { devices })
    }
}

fn adapters_for(word: &str, all: &[AdapterInfo]) -> Result<Vec<AdapterId>> {
    if let Ok(id) = AdapterId::read("device", word.into()) {
        return Ok(vec![id]);
    }
    // Names hold numbers too, such as 4090.
    let number = word.parse::<usize>().ok().filter(|&number| number < all.len().max(16));
    let is_meant = |&(place, it): &(usize, &AdapterInfo)| match number {
        Some(number) => place == number,
        None => !word.is_empty() && it.name.to_lowercase().contains(&word.to_lowercase()),
    };
    let meant: Vec<_> = all.iter().enumerate().filter(is_meant).map(|(_, it)| it.id).collect();
    Some(meant).filter(|meant| !meant.is_empty()).ok_or_else(|| {
        Error::Invalid(format!(
            "No device has the number or name “{word}”. There are:\n{}",
            list(false)
        ))
    })
}

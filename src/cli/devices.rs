//! Lists the devices, and chooses among them by the flags.

use std::num::NonZero;

use gpublur::{AdapterId, AdapterInfo, Backend, Setup, numbered_adapters};
use serde_json::{Value, json};

use crate::arguments::EngineFlags;
use crate::error::{Result, require};

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

/// The devices as a table, or as JSON.
pub fn list(as_json: bool) -> String {
    let (gpus, threads) = (pollster::block_on(numbered_adapters()), cores());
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

/// The engine that the flags ask for.
pub fn setup_of(flags: &EngineFlags) -> Result<Setup> {
    let mut setup = Setup::default();
    setup.threads = Some(flags.workers.unwrap_or(usize::MAX).min(cores()));
    if let Some(name) = flags.backend.as_deref().filter(|&name| name != "auto") {
        let unknown = |_| format!("The backend must be auto, gpu, cpu or serial, not {name:?}.");
        setup.backend = Some(serde_json::from_value(name.into()).map_err(unknown)?);
    }
    if flags.device == ["cpu"] {
        require!(setup.backend != Some(Backend::Gpu), "The device cpu is not a GPU.");
        setup.backend = setup.backend.or(Some(Backend::Cpu));
    } else if !flags.device.is_empty() {
        let all = pollster::block_on(numbered_adapters());
        for word in &flags.device {
            setup.adapters.extend(adapters_for(word, &all)?);
        }
    }
    Ok(setup)
}

fn adapters_for(word: &str, all: &[AdapterInfo]) -> Result<Vec<AdapterId>> {
    if let Ok(id) = serde_json::from_value(word.into()) {
        return Ok(vec![id]);
    }
    // Names hold numbers too, such as 4090.
    let number = word.parse::<usize>().ok().filter(|&number| number < all.len().max(16));
    let is_meant = |&(place, it): &(usize, &AdapterInfo)| match number {
        Some(number) => place == number,
        None => !word.is_empty() && it.name.to_lowercase().contains(&word.to_lowercase()),
    };
    let meant: Vec<_> = all.iter().enumerate().filter(is_meant).map(|(_, it)| it.id).collect();
    require!(
        !meant.is_empty(),
        "No device has the number or name “{word}”. There are:\n{}",
        list(false)
    );
    Ok(meant)
}

//! Tests the shaders that run a network. A faulty driver would simply find nothing, so they must answer as
//! the CPU does, on two small networks that have every kind of op and every activation.

use super::backend::Gpu;
use super::shader::Shader;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::data::image::Image;
use crate::detect::network::activation::{CLAMP, GELU, HARD_SWISH, RELU, SIGMOID};
use crate::detect::network::kind::*;
use crate::detect::network::{Network, Op, Outputs};
use crate::detect::tile::Tile;
use crate::reference::noise;

/// Each op's kind, activation, sources, channels, cell, window and stride. The last op is added to these.
const TRIAL: [[u32; 8]; 14] = [
    [PIXELS, 0, 0, 0, 4, 1, 1, 1],
    [DENSE, GELU, 0, 0, 16, 2, 3, 2],
    [DEPTHWISE, RELU, 1, 1, 16, 4, 5, 2],
    [GREATEST, 0, 2, 2, 16, 4, 2, 1],
    [MEAN, 0, 3, 3, 16, 0, 1, 1],
    [DENSE, CLAMP, 4, 4, 8, 0, 1, 1],
    [DENSE, SIGMOID, 5, 5, 16, 0, 1, 1],
    [MULTIPLY, 0, 3, 6, 16, 4, 1, 1],
    [DENSE, HARD_SWISH, 7, 7, 32, 4, 1, 1],
    [DEPTH_TO_SPACE, 0, 8, 8, 8, 2, 1, 1],
    [BILINEAR, 0, 7, 7, 16, 2, 1, 1],
    [ADD, 0, 2, 10, 16, 2, 1, 1],
    [CONCATENATE, 0, 9, 11, 24, 2, 1, 1],
    [DENSE, 0, 12, 12, 8, 2, 1, 1],
];

fn trial(last: u32) -> Network {
    let op =
        |([kind, activation, a, b, channels, cell, window, stride], number): ([u32; 8], u32)| Op {
            kind,
            activation,
            sources: [a, b],
            channels,
            first_row: 2 * number,
            cell: [cell; 2],
            window: [window; 2],
            stride: [stride; 2],
            padding: [(window - 1) / 2; 2],
        };
    let ops = TRIAL.into_iter().chain([[last, 0, 13, 13, 1, 2, 1, 1]]).zip(0..).map(op).collect();
    let floats = Vec::from_iter(noise().map(|it| 0.8 * it as f32 - 0.4).take(8 * 128));
    let mut weights = floats.as_chunks().0.to_vec();
    weights[1] = [1.0 / 128.0; 8];
    Network { ops, weights }
}

impl Gpu {
    /// Makes the test, the first time.
    pub async fn require_network(
        &self,
        on_cpu: impl Fn(&Image, &Network, &[Tile]) -> Result<Outputs>,
        progress: Progress<'_>,
    ) -> Result<()> {
        let is_right = async |shader| {
            let levels = noise().map(|it| (256.0 * it) as u8).take(3 * 75 * 61);
            let image = &Image::new(75, 61, 3, Vec::from_iter(levels))?;
            let tiles = &[(0.625, 90.0, [40, 68]), (3.1, 30.0, [12, 20])]
                .map(|(step, degrees, size)| Tile::new([35.0, 30.0], step, degrees, size));
            let picture = self.upload_whole(image, progress.silent()).await?;
            let mut is_right = true;
            for network in &[CHANCES, BEST].map(trial) {
                let got =
                    self.infer(&picture, network, tiles, Some(tiles[0]), progress.silent()).await?;
                let expected = on_cpu(image, network, tiles)?;
                let [a, b] = [&got, &expected].map(|it| bytemuck::cast_slice::<_, u8>(&it.words));
                is_right &= match shader {
                    Shader::Network => a.iter().zip(b).all(|(a, b)| a.abs_diff(*b) <= 1),
                    _ => got.glimpse == expected.glimpse,
                };
            }
            Ok(is_right)
        };
        let shaders = [Shader::Resample, Shader::Network];
        self.programs.tuner.trust.require(&self.device, &shaders, progress, is_right).await
    }
}

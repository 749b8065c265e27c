//! Decides along which of an array's axes a stencil runs, by their names.

use super::filter::{Filter, Stencil3};
use super::per_axis::PerAxis;
use super::stencil::Stencil;
use crate::base::error::{Result, require};
use crate::base::grid;
use crate::data::axes;
use crate::data::image::Image;
use crate::data::slabs::Slabs;

/// An array's shape, and the names of its axes.
#[derive(Clone, Copy)]
pub struct NamedShape<'a> {
    pub names: &'a str,
    pub shape: &'a [usize],
}

impl Stencil {
    /// Cuts an array into slabs, and gives the stencil for each, with a size for each of three axes.
    pub(crate) fn along(&self, array: NamedShape) -> Result<(Slabs, Self)> {
        let fixed = |axes, subject| Result::Ok((array.last_of_space(axes, subject)?, self.clone()));
        let (chosen, mut stencil) = match (&self.filter, &self.window.footprint) {
            (Filter::Custom(kernel), _) => fixed(kernel.axes(), "kernel")?,
            (_, Some(footprint)) => fixed(footprint.axes(), "footprint")?,
            (Filter::Motion(_), _) => fixed(2, "motion filter")?,
            _ => self.sized_along(array)?,
        };
        let (radius, window) = (stencil.own_radius(), &mut stencil.window);
        if let Some(size) = &mut window.size {
            *size = for_slab(&array.sizes(size, "size", false)?, &chosen);
        }
        if let Some(order) = &mut window.order {
            *order = for_slab(&array.sizes(order, "order", true)?, &chosen);
        }
        if let Some(origin) = &mut window.origin {
            let (mut all, is_for_all) = (array.sizes(origin, "origin", true)?, origin.for_all);
            *origin = for_slab(&all, &chosen);
            chosen.iter().for_each(|&axis| all[axis] = 0.0);
            require!(
                is_for_all || all.iter().all(|&it| it == 0.0),
                "The origin must be 0 along an axis that is not filtered."
            );
            // One number moves the window only where it has any extent.
            for axis in (0..3).filter(|&axis| is_for_all && radius[axis] == 0) {
                origin.sizes[axis] = 0.0;
            }
        }
        if !window.edges.is_empty() {
            let numbers = Vec::from_iter(1..=window.edges.len()).into();
            let rule =
                |number: usize| number.checked_sub(1).map_or(self.edge, |it| window.edges[it]);
            window.edges = for_slab(&array.sizes(&numbers, "edge", false)?, &chosen)
                .of_slab()
                .map(rule)
                .into();
        }
        Ok((Slabs::new(array.shape, &chosen), stencil))
    }

    /// The radius along a slab's axes, before an origin moves the window.
    fn own_radius(&self) -> grid::Dims {
        match (&self.filter, &self.window.footprint) {
            (Filter::Custom(kernel), _) | (_, Some(kernel)) => kernel.radius,
            _ => self.radius.of_slab(),
        }
    }

    /// This stencil for an array of up to three axes, all of them space.
    pub(crate) fn for_axes(&self, count: usize) -> Result<Stencil3> {
        let array = NamedShape { names: &axes::default_names(count), shape: &[1; 3][..count] };
        self.along(array)?.1.for_slab()
    }

    /// This stencil for an image. The value outside is a level as the image's file counts them.
    pub(crate) fn for_image(&self, image: &Image) -> Result<Stencil3> {
        let (cval, top) = (self.cval, f64::from(image.maxval().unwrap_or(image.top())));
        require!(
            cval.fract() == 0.0 && (0.0..=top).contains(&cval),
            "An image's cval must be a level, which is a whole number from 0 to {top}, not {cval}."
        );
        let cval = (cval * f64::from(image.top()) / top).round();
        Ok(Stencil3 { ignores_nan: false, cval, ..self.for_axes(2)? })
    }

    /// The axes for a slab, and this stencil with its sizes along them.
    fn sized_along(&self, array: NamedShape) -> Result<(Vec<usize>, Self)> {
        let (radius, sigma) = match &self.filter {
            // Where one of the two is a list, that decides the axes.
            Filter::Gaussian(sigma) => {
                let sigmas = array.sizes(sigma, "sigma", !self.radius.for_all)?;
                (array.sizes(&self.radius, "radius", !sigma.for_all)?, Some(sigmas))
            }
            _ if self.window.size.is_some() => (array.sizes(&self.radius, "size", false)?, None),
            _ => (array.sizes(&self.radius, "radius", false)?, None),
        };
        let order =
            self.window.order.as_ref().map(|it| array.sizes(it, "order", true)).transpose()?;
        let is_filtered = |&axis: &usize| {
            (radius[axis] > 0 || order.as_ref().is_some_and(|it| it[axis] > 0))
                && sigma.as_ref().is_none_or(|it| it[axis] > 0.0)
        };
        let mut chosen = Vec::from_iter((0..radius.len()).filter(is_filtered));
        let (most, name) = if self.filter == Filter::Disc { (2, "The disc") } else { (3, "A") };
        require!(
            chosen.len() <= most && (most == 3 || radius.len() > 1),
            "{name} filter runs along {} axes, but these sizes are for {}. Give 0 for the others.",
            if most == 2 { "2" } else { "at most 3" },
            chosen.len()
        );
        // Whole slices are the quickest to copy and to filter.
        for axis in axes::plane(array.names).into_iter().rev() {
            if chosen.len() < most && !chosen.contains(&axis) {
                chosen.push(axis);
            }
        }
        chosen.sort_unstable();
        let mut stencil = self.clone();
        stencil.radius = for_slab(&radius, &chosen);
        if let Some(sigma) = sigma {
            stencil.filter = Filter::Gaussian(for_slab(&sigma, &chosen));
        }
        Ok((chosen, stencil))
    }
}

fn for_slab<T: Copy + Default>(sizes: &[T], chosen: &[usize]) -> PerAxis<T> {
    grid::pad_axes(&Vec::from_iter(chosen.iter().map(|&it| sizes[it])), T::default()).into()
}

impl NamedShape<'_> {
    /// A size for each axis. One number is for the axes of space, or with `is_for_every_axis` for all.
    fn sizes<T: Copy + Default + PartialEq>(
        self,
        given: &PerAxis<T>,
        key: &str,
        is_for_every_axis: bool,
    ) -> Result<Vec<T>> {
        let (count, space) = (self.shape.len(), axes::space(self.names));
        let in_space = match &given.sizes[..] {
            [size] if given.for_all && is_for_every_axis => return Ok(vec![*size; count]),
            [size] if given.for_all => {
                self.check_known(&format!(", or give a {key} for each axis"))?;
                require!(
                    !space.is_empty(),
                    "The axes {} have no Z, Y or X to filter along.",
                    self.names
                );
                vec![*size; space.len()]
            }
            sizes if sizes.len() == count => return Ok(sizes.into()),
            // A missing Z can be left alone like any other.
            [depth, plane @ ..]
                if plane.len() == 2 && !self.names.contains('Z') && *depth == T::default() =>
            {
                plane.into()
            }
            sizes => sizes.into(),
        };
        require!(
            in_space.len() == space.len() && !space.is_empty(),
            "The {key} needs one {}, or one for each of the {count} axes ({}), but has {}.",
            if key == "edge" { "rule" } else { "number" },
            self.names,
            given.sizes.len()
        );
        let mut sizes = vec![T::default(); count];
        space.into_iter().zip(in_space).for_each(|(axis, size)| sizes[axis] = size);
        Ok(sizes)
    }

    /// The last `needed` of `Z`, `Y` and `X`, and at least two where the array has them.
    fn last_of_space(self, needed: usize, subject: &str) -> Result<Vec<usize>> {
        let space = axes::space(self.names);
        if space.len() < needed.max(1) {
            self.check_known("")?;
        }
        require!(
            space.len() >= needed.max(1),
            "The {subject} needs {needed} axes of space, but the data has {}: its axes are {}.",
            space.len(),
            self.names
        );
        Ok(space[space.len().saturating_sub(needed.max(2))..].into())
    }

    /// Refuses to guess which axes are space. `other_way` completes the advice.
    fn check_known(self, other_way: &str) -> Result<()> {
        let Self { names, shape } = self;
        require!(
            !axes::has_unknown(names, shape),
            "The axes of the shape {shape:?} have no names, and some may be channels or times, which \
             should not be mixed. Name them with the option axes, such as {}{}{other_way}.",
            axes::likely_names(names, shape),
            if shape.len() == 3 { " or ZYX" } else { "" }
        );
        Ok(())
    }
}

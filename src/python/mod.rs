//! The extension module `gpublur._native`. It takes options as JSON and arrays as bytes, and releases the
//! GIL for all work. The package around it is in `python/gpublur/`.

mod arrays;
mod jobs;
mod session;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(arrays::reach, module)?)?;
    module.add_function(wrap_pyfunction!(arrays::result_of, module)?)?;
    module.add_function(wrap_pyfunction!(arrays::run, module)?)?;
    module.add_function(wrap_pyfunction!(jobs::filter_picture, module)?)?;
    module.add_function(wrap_pyfunction!(jobs::filter_file, module)?)?;
    module.add_function(wrap_pyfunction!(session::devices, module)?)?;
    module.add_function(wrap_pyfunction!(session::close, module)?)
}

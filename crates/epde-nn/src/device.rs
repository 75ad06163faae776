//! Moves arrays to and from the device that runs the tensors.

use burn::tensor::{DType, Device, Tensor, TensorData};
use ndarray::{Array2, ArrayView2};

/// A matrix on the device.
pub(crate) type Matrix = Tensor<2>;

#[cfg(not(feature = "gpu"))]
fn device() -> (Device, DType) {
    (Device::flex(), DType::F64)
}

/// Few GPUs have a tanh in double precision.
#[cfg(feature = "gpu")]
fn device() -> (Device, DType) {
    (Device::wgpu(Default::default()), DType::F32)
}

/// Why the device cannot be used, if so. Its first tensor would otherwise panic.
pub(crate) fn fault() -> Option<String> {
    #[cfg(feature = "gpu")]
    {
        // A process can open the device only once.
        static FAULT: std::sync::OnceLock<Option<String>> = std::sync::OnceLock::new();
        FAULT.get_or_init(|| Device::wgpu_options().init().err().map(|error| error.to_string())).clone()
    }
    #[cfg(not(feature = "gpu"))]
    None
}

pub(crate) fn upload(array: ArrayView2<f64>) -> Matrix {
    let (device, precision) = device();
    let data = TensorData::new(array.iter().copied().collect(), [array.nrows(), array.ncols()]);
    Tensor::from_data(data, (&device, precision))
}

pub(crate) fn download(matrix: Matrix) -> Array2<f64> {
    let shape = matrix.dims();
    let values = matrix.into_data().try_into_vec_as().expect("a float tensor converts to f64");
    Array2::from_shape_vec(shape, values).expect("a tensor's data have its shape")
}

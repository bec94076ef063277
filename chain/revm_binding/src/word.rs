//! Addresses and words cross into Python as plain integers.

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyInt};
use pyo3::{Borrowed, intern};
use revm::primitives::{Address, U256};

#[derive(Clone, Copy)]
pub struct Word(pub U256);

pub struct Account(pub Address);

impl<'py> FromPyObject<'_, 'py> for Account {
    type Error = PyErr;

    fn extract(number: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let bytes = number.call_method1(intern!(number.py(), "to_bytes"), (20,))?;
        Ok(Account(Address::from_slice(bytes.extract()?)))
    }
}

impl From<Address> for Word {
    fn from(address: Address) -> Self {
        Word(address.into_word().into())
    }
}

impl<'py> FromPyObject<'_, 'py> for Word {
    type Error = PyErr;

    fn extract(number: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let bytes = number.call_method1(intern!(number.py(), "to_bytes"), (32,))?;
        Ok(Word(U256::from_be_slice(bytes.extract()?)))
    }
}

impl<'py> IntoPyObject<'py> for Word {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        if let Ok(small) = u64::try_from(self.0) {
            return Ok(small.into_pyobject(py)?.into_any());
        }
        let bytes = PyBytes::new(py, &self.0.to_be_bytes::<32>());
        py.get_type::<PyInt>()
            .call_method1(intern!(py, "from_bytes"), (bytes,))
    }
}

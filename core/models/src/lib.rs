//! Model providers for the sandbox, eval and check --deep.

"""The built-in tasks. They use only the public names of `evojax_sensory`, as any plug-in would."""

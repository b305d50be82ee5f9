"""The TorchRL face. Require the extra `torchrl` before importing `env`."""

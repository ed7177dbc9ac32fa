"""The built-in learners, by family. They use only public names, as any plugin does."""

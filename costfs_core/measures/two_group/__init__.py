"""The measures that set one class against the rest."""

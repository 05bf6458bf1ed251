"""Would other costs change the ranking? Sweeps of one cost, and named scenarios side by side."""

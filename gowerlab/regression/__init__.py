"""Principal coordinates, distance-based regression and its linear rival."""

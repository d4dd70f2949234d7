"""An HTML report in which a person reviews a batch. It opens from disk, and needs no network."""

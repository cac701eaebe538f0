"""The parts of word-processor and slide formats that their readers are built from."""

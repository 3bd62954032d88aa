"""The symptoms of a training that goes wrong without an error. Each is one function of the observer's facts."""

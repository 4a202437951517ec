"""What a backend raises."""


class DeviceError(RuntimeError):
    """The device that was asked for cannot do the work."""


class UnfitDeviceError(DeviceError):
    """It will stay that way until the machine's driver, card or compiler changes."""

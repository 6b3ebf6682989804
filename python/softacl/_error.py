"""The library's failures."""


class Error(RuntimeError):
    """The library refused a call, or its work failed.

    Attributes:
        code: The AscendCL status that a C program would get, such as 161002.
        function: The C function that failed.
        message: The library's own words, which name arguments as that function does.
    """

    __module__ = "softacl"

    def __init__(self, code: int, function: str, message: str) -> None:
        super().__init__(code, function, message)
        self.code, self.function, self.message = code, function, message

    def __str__(self) -> str:
        return f"{self.function}: {self.message} (code {self.code})"

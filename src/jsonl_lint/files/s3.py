"""Amazon S3, through boto3. Each failure becomes one plain sentence with a next step."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

from jsonl_lint.core.errors import JobError, missing_extra
from jsonl_lint.files.storage import BLOCK_SIZE

SCHEME = "s3://"

_ALREADY_THERE = ("the object already exists", "Choose another name, or add --force to replace it.")
_BAD_KEYS = ("the credentials were not accepted", "Check them, or sign in again.")
_WRONG_REGION = ("the bucket is in another region", "Set AWS_DEFAULT_REGION to the bucket's region.")
_CAUSES = {
    "AccessDenied": ("access is denied", "Check that your AWS identity may do this on that bucket."),
    "NoSuchBucket": ("there is no such bucket", "Check its name."),
    "NoSuchKey": ("there is no such object", "Check the address; end it with / to search a prefix."),
    "InvalidObjectState": ("the object is archived", "Restore it with aws s3api restore-object, and try again later."),
    "PreconditionFailed": _ALREADY_THERE,
    "ConditionalRequestConflict": ("someone else is writing that object now", "Run the command again."),
    **dict.fromkeys(("InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken", "InvalidToken"), _BAD_KEYS),
    **dict.fromkeys(
        ("PermanentRedirect", "AuthorizationHeaderMalformed", "IllegalLocationConstraintException"), _WRONG_REGION
    ),
}


class Address(NamedTuple):
    bucket: str
    key: str

    @classmethod
    def of(cls, text: str) -> "Address":
        bucket, _, key = text.removeprefix(SCHEME).partition("/")
        if not text.startswith(SCHEME) or not bucket:
            raise JobError(f"{text} is not an S3 address", "Write s3://BUCKET/KEY.")
        return cls(bucket, key)

    def __str__(self) -> str:
        return f"{SCHEME}{self.bucket}/{self.key}"


@contextmanager
def _attempt(action: str) -> Iterator[None]:
    try:
        from botocore import exceptions
        from urllib3.exceptions import HTTPError
    except ImportError as error:
        raise missing_extra("S3", "boto3", "s3") from error
    dropped = exceptions.HTTPClientError, exceptions.IncompleteReadError, exceptions.FlexibleChecksumError, HTTPError
    try:
        yield
    except (exceptions.ClientError, exceptions.BotoCoreError, HTTPError) as error:
        if isinstance(error, exceptions.ClientError):
            answer = error.response.get("Error", {})
            cause, hint = _CAUSES.get(
                answer.get("Code"), (f"S3 answered {answer.get('Code')}: {answer.get('Message')}", "Try again.")
            )
        elif isinstance(error, exceptions.NoCredentialsError | exceptions.PartialCredentialsError):
            cause, hint = "no AWS credentials were found", "Run aws configure, or set AWS_PROFILE."
        elif isinstance(error, exceptions.ConnectionError):
            cause, hint = "the server cannot be reached", "Check the network, the region and AWS_ENDPOINT_URL."
        elif isinstance(error, dropped):
            cause, hint = "the connection dropped", "Run the command again."
        elif isinstance(error, exceptions.ParamValidationError):
            cause, hint = "that is not a valid bucket or key", "Check the address."
        else:
            cause, hint = str(error), "Check your AWS settings."
        raise JobError(f"cannot {action}: {cause}", hint) from error


def _code(error: Any) -> Any:
    return error.response.get("Error", {}).get("Code")


class S3:
    def __init__(self) -> None:
        with _attempt("use S3"):
            try:
                import boto3
                from botocore.config import Config

                self._client: Any = boto3.Session().client("s3", config=Config(retries={"mode": "standard"}))
            except ImportError as error:
                raise missing_extra("S3", "boto3", "s3") from error
            except ValueError as error:
                raise JobError(f"cannot use S3: {error}", "Check AWS_ENDPOINT_URL and the region.") from error

    @contextmanager
    def reading(self, address: Address) -> Iterator[IO[bytes]]:
        """Reading to the end raises if fewer bytes came than were announced."""
        with _attempt(f"read {address}"):
            body = self._client.get_object(Bucket=address.bucket, Key=address.key)["Body"]
            try:
                yield body
            finally:
                body.close()

    def keys(self, prefix: Address) -> Iterator[str]:
        with _attempt(f"list {prefix}"):
            for page in self._client.get_paginator("list_objects_v2").paginate(Bucket=prefix.bucket, Prefix=prefix.key):
                yield from (item["Key"] for item in page.get("Contents", ()))

    def put(self, address: Address, content: IO[bytes], replace: bool) -> None:
        """Unless `replace`, the server itself refuses an existing key, so two racing uploads lose nothing.

        An object that holds these very bytes is no obstacle.
        """
        condition = {} if replace else {"IfNoneMatch": "*"}
        with _attempt(f"upload to {address}"):
            try:
                self._client.put_object(Bucket=address.bucket, Key=address.key, Body=content, **condition)
            except self._client.exceptions.ClientError as error:
                # When a reply is lost, boto3 sends the request again, and the server refuses it for our own object.
                was_resent = error.response.get("ResponseMetadata", {}).get("RetryAttempts")
                if not (_code(error) == "PreconditionFailed" and self._holds(address, content, was_resent)):
                    raise

    def _holds(self, address: Address, content: IO[bytes], was_resent: bool) -> bool:
        """The bytes themselves are compared, since the ETag of an encrypted object is no digest of them."""
        content.seek(0)
        try:
            with self.reading(address) as body:
                while block := body.read(BLOCK_SIZE):
                    if block != content.read(len(block)):
                        return False
        except JobError as error:
            if not was_resent:
                return False
            message = f"the upload to {address} was sent twice, and the object there may be this file or another"
            raise JobError(
                f"{message}; {error.message}", "Look at the object, or add --force to replace it."
            ) from error
        return not content.read(1)

    def cors_rules(self, bucket: str) -> list[dict[str, Any]]:
        with _attempt(f"read the CORS rules of {bucket}"):
            try:
                return list(self._client.get_bucket_cors(Bucket=bucket).get("CORSRules", ()))
            except self._client.exceptions.ClientError as error:
                if _code(error) != "NoSuchCORSConfiguration":
                    raise
                return []

    def set_cors_rules(self, bucket: str, rules: list[dict[str, Any]]) -> None:
        with _attempt(f"change the CORS rules of {bucket}"):
            self._client.put_bucket_cors(Bucket=bucket, CORSConfiguration={"CORSRules": rules})

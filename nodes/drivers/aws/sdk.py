"""boto3, cut off from the host's environment and files. Imported when the first call is made."""

import socket
from collections.abc import Callable
from typing import Any

import boto3
import botocore.session
from botocore import awsrequest, exceptions
from botocore.config import Config
from botocore.credentials import Credentials, DeferredRefreshableCredentials
from botocore.loaders import Loader
from botocore.parsers import ResponseParserError

from nodes.drivers.aws.errors import AwsError, refusal
from nodes.drivers.aws.settings import AwsSettings
from nodes.drivers.contract import DriverError
from project import outbound

CONNECT_SECONDS = 10
# One for the process, since it keeps the large descriptions of the services once they are read.
MODELS = Loader([Loader.BUILTIN_DATA_PATH], include_default_search_paths=False)


class SealedSession(botocore.session.Session):
    """Has the given credentials, and botocore's defaults for everything else."""

    def __init__(self, credentials: Any) -> None:
        variables = botocore.session.Session.SESSION_VARIABLES.items()
        super().__init__({name: (None, None, *rest) for name, (_, _, *rest) in variables})
        self.set_config_variable("ignore_configured_endpoint_urls", True)
        self._given = credentials

    @property
    def full_config(self) -> dict[str, Any]:
        return {"profiles": {}}

    def get_credentials(self) -> Any:
        return self._given


class Connector:
    def __init__(self, account: str, settings: AwsSettings, allowed: Callable[[str], bool]) -> None:
        self._account, self._settings, self._allowed = account, settings, allowed
        self.credentials = self._own_credentials()
        if settings.role_arn:
            self.sts = self.client("sts")
            self.credentials = DeferredRefreshableCredentials(self._assume_role, "assume-role")

    def client(self, service: Any) -> Any:
        sealed = SealedSession(self.credentials)
        session = boto3.Session(botocore_session=sealed, region_name=self._settings.region)
        sealed.register_component("data_loader", MODELS)
        config = Config(
            retries={"total_max_attempts": 1, "mode": "standard"},
            max_pool_connections=32,
            proxies={},
        )
        endpoint = self._settings.endpoint or None
        client = session.client(service, endpoint_url=endpoint, verify=True, config=config)
        pools = client._endpoint.http_session._pool_classes_by_scheme
        pools["http"] = outbound.pool_through(awsrequest.AWSHTTPConnectionPool, self._open)
        pools["https"] = outbound.pool_through(awsrequest.AWSHTTPSConnectionPool, self._open)
        return client

    def _open(self, host: str, port: int) -> socket.socket:
        try:
            return outbound.connect(host, port, CONNECT_SECONDS, self._allowed)
        except outbound.Forbidden as error:
            raise DriverError(f"{error}.") from None
        except OSError as error:
            message = f"AWS cannot be reached at {host}:{port}: {error.strerror or error}."
            raise DriverError(message, passing=True) from None

    def _own_credentials(self) -> Any:
        if secret := self._settings.secret_access_key:
            return Credentials(self._settings.access_key_id, secret.get_secret_value())
        if found := boto3.Session().get_credentials():
            return found
        raise DriverError("The machine that Stackyard runs on has no AWS credentials.")

    def _assume_role(self) -> dict[str, str]:
        asked = {
            "RoleArn": self._settings.role_arn,
            "RoleSessionName": f"stackyard-{self._account}",
        }
        if self._settings.external_id:
            asked["ExternalId"] = self._settings.external_id.get_secret_value()
        given = self.sts.assume_role(**asked)["Credentials"]
        return {
            "access_key": given["AccessKeyId"],
            "secret_key": given["SecretAccessKey"],
            "token": given["SessionToken"],
            "expiry_time": given["Expiration"].isoformat(),
        }


def in_plain_words(action: Callable[[], Any]) -> Any:
    try:
        return action()
    except exceptions.ClientError as error:
        said = error.response.get("Error", {})
        status = error.response["ResponseMetadata"]["HTTPStatusCode"]
        code, message = said.get("Code") or str(status), said.get("Message") or ""
        raise refusal(error.operation_name, code, message, status) from None
    except (exceptions.HTTPClientError, exceptions.ConnectionError) as error:
        if isinstance(cause := error.kwargs.get("error"), DriverError):
            raise cause from None
        passing = not isinstance(error, exceptions.SSLError)
        raise AwsError("NoAnswer", f"No answer came from AWS. {error}", passing=passing) from None
    except exceptions.BotoCoreError as error:
        raise DriverError(f"The request cannot be sent to AWS. {error}") from None
    except ResponseParserError:
        raise DriverError("The answer is not one of AWS's.", passing=True) from None

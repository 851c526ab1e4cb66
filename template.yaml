## `sam build` takes this file as it is. `portico bundle` names a zip in place of each build, leaves out
## the lines that end in "from source", and brings in those that start with "bundled".
AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Portico, one MCP endpoint in front of many teams' MCP servers

Parameters:
  SecretArn:
    Type: String
    Default: ""
    Description: A JSON secret with PORTICO_SECRET and the config's variables. Empty makes one.
  ModelSecretArn:
    Type: String
    Default: ""
    Description: A JSON secret with model keys such as OPENAI_API_KEY. Only the sandbox reads it.
  ControlTableName:
    Type: String
    Default: ""
    Description: The table of releases that a deleted stack has left. Empty makes one.
  TelemetryTableName:
    Type: String
    Default: ""
    Description: The table of calls that a deleted stack has left. Empty makes one.
  AlarmEmail:
    Type: String
    Default: ""
    Description: An address to subscribe to the alarms.
  DomainName:
    Type: String
    Default: ""
    Description: A custom domain. Point it at the DomainTarget output.
  CertificateArn:
    Type: String
    Default: ""
    Description: The custom domain's ACM certificate, in this region.
  SubnetIds:
    Type: CommaDelimitedList
    Default: ""
    Description: Private subnets from which verticals are called. They need a route to AWS's APIs.
  SecurityGroupIds:
    Type: CommaDelimitedList
    Default: ""
    Description: The security groups in those subnets.
  VerticalArns:
    Type: CommaDelimitedList
    Default: ""
    Description: The functions and APIs of the verticals that are called with SigV4.
  RefreshSchedule:
    Type: String
    Default: rate(1 minute)
    Description: How often verticals are probed. The stale-refresh alarm allows 15 minutes.
  RequestsPerSecond:
    Type: Number
    Default: 500
    MinValue: 1
    Description: The gateway's limit for each route, which it keeps on a best-effort basis.
  EndpointPayloadFormat:
    Type: String
    Default: "2.0"
    AllowedValues: ["1.0", "2.0"]
    Description: Try 1.0 if `portico doctor` finds that the gateway renames WWW-Authenticate.
  PagesConcurrency:
    Type: Number
    Default: 0
    MinValue: 0
    Description: >-
      Caps the dashboard, logs, sandbox and control functions, so that they cannot starve the endpoint.
      0 reserves nothing, since a new account has no concurrency to reserve.
  LogRetentionDays:
    Type: Number
    Default: 30
    AllowedValues: [1, 3, 7, 14, 30, 60, 90, 180, 365]
  LogLevel:
    Type: String
    Default: INFO
    AllowedValues: [DEBUG, INFO, WARNING, ERROR]

Rules:
  DomainHasCertificate:
    RuleCondition: !Not [!Equals [!Ref DomainName, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref CertificateArn, ""]]
        AssertDescription: A DomainName needs a CertificateArn.

Conditions:
  MakesSecret: !Equals [!Ref SecretArn, ""]
  MakesControlTable: !Equals [!Ref ControlTableName, ""]
  MakesTelemetryTable: !Equals [!Ref TelemetryTableName, ""]
  HasModelSecret: !Not [!Equals [!Ref ModelSecretArn, ""]]
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]
  HasDomain: !And [!Not [!Equals [!Ref DomainName, ""]], !Not [!Equals [!Ref CertificateArn, ""]]]
  InVpc: !Not [!Equals [!Join ["", !Ref SubnetIds], ""]]
  SignsRequests: !Not [!Equals [!Join ["", !Ref VerticalArns], ""]]
  CapsPages: !Not [!Equals [!Ref PagesConcurrency, "0"]]

Globals:
  Function:
    Runtime: provided.al2023
    Handler: bootstrap
    Architectures: [x86_64]
    MemorySize: 512
    Timeout: 29
    # bundled: Layers: [!Ref ConfigLayer]
    Environment:
      Variables:
        # bundled: PORTICO_CONFIG: /opt/portico.toml
        LOG_LEVEL: !Ref LogLevel
        PORTICO_STACK: !Ref AWS::StackName
        PORTICO_CONTROL_TABLE: !If [MakesControlTable, !Ref ControlTable, !Ref ControlTableName]
        PORTICO_TELEMETRY_TABLE: !If [MakesTelemetryTable, !Ref TelemetryTable, !Ref TelemetryTableName]
        PORTICO_SECRET_ID: !If [MakesSecret, !Ref Secret, !Ref SecretArn]
        PORTICO_PAGES_SECRET_ID: !Ref PagesSecret
        PORTICO_PUBLIC_URL: !If [HasDomain, !Sub "https://${DomainName}", ""]
        # `sam local` passes on only the variables that a template names.
        PORTICO_STORE: ""

Resources:
  # The API

  Api:
    Type: AWS::Serverless::HttpApi
    Properties:
      DefaultRouteSettings:
        ThrottlingRateLimit: !Ref RequestsPerSecond
        ThrottlingBurstLimit: !Ref RequestsPerSecond

  Domain:
    Type: AWS::ApiGatewayV2::DomainName
    Condition: HasDomain
    Properties:
      DomainName: !Ref DomainName
      DomainNameConfigurations:
        - {CertificateArn: !Ref CertificateArn, EndpointType: REGIONAL, SecurityPolicy: TLS_1_2}

  DomainMapping:
    Type: AWS::ApiGatewayV2::ApiMapping
    Condition: HasDomain
    Properties:
      ApiId: !Ref Api
      DomainName: !Ref Domain
      Stage: !Ref Api.Stage

  # The functions, in the order of a deploy: the check, those that serve, those that write, the publish.
  # So a wrong config changes nothing live, and nothing is stored that the endpoint cannot read yet.

  # bundled: ConfigLayer:
  # bundled:   Type: AWS::Serverless::LayerVersion
  # bundled:   Properties:
  # bundled:     LayerName: !Sub ${AWS::StackName}-config
  # bundled:     ContentUri: config.zip
  # bundled:     RetentionPolicy: Retain # for a rollback

  CheckFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: rust-cargolambda, BuildProperties: {Binary: refresh}}
    Properties:
      Description: Starts with a deploy's code and config before any other function does
      CodeUri: .
      Timeout: 120
      Role: !GetAtt CheckRole.Arn
      LoggingConfig: {LogGroup: !Ref RefreshLog}
      AutoPublishAlias: checked # Nothing invokes it; its version shows new code.  # from source
      VpcConfig: !If
        - InVpc
        - {SubnetIds: !Ref SubnetIds, SecurityGroupIds: !Ref SecurityGroupIds}
        - !Ref AWS::NoValue

  # It runs again whenever one of these properties changes.
  ConfigCheck:
    Type: AWS::CloudFormation::CustomResource
    Properties:
      ServiceToken: !GetAtt CheckFunction.Arn
      ServiceTimeout: 300
      Step: check
      Code: !Ref CheckFunction.Version  # from source
      # bundled: Code: "@CODE@"
      # bundled: Config: !Ref ConfigLayer
      DomainName: !Ref DomainName
      SecretArn: !Ref SecretArn
      Tables: [!Ref ControlTableName, !Ref TelemetryTableName]
      SubnetIds: !Ref SubnetIds
      SecurityGroupIds: !Ref SecurityGroupIds
      VerticalArns: !Ref VerticalArns

  McpFunction:
    Type: AWS::Serverless::Function
    DependsOn: ConfigCheck
    Metadata: {BuildMethod: rust-cargolambda, BuildProperties: {Binary: mcp}}
    Properties:
      Description: The public MCP endpoint
      CodeUri: .
      Role: !GetAtt McpRole.Arn
      LoggingConfig: {LogGroup: !Ref McpLog}
      VpcConfig: !If
        - InVpc
        - {SubnetIds: !Ref SubnetIds, SecurityGroupIds: !Ref SecurityGroupIds}
        - !Ref AWS::NoValue
      Events:
        Rest:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: ANY, Path: $default, PayloadFormatVersion: !Ref EndpointPayloadFormat}

  DashboardFunction:
    Type: AWS::Serverless::Function
    DependsOn: ConfigCheck
    Metadata: {BuildMethod: rust-cargolambda, BuildProperties: {Binary: dashboard}}
    Properties:
      Description: Read-only pages on the catalog, findings and releases
      CodeUri: .
      Role: !GetAtt DashboardRole.Arn
      LoggingConfig: {LogGroup: !Ref DashboardLog}
      ReservedConcurrentExecutions: !If [CapsPages, !Ref PagesConcurrency, !Ref AWS::NoValue]
      Environment:
        Variables:
          PORTICO_SECRET_ID: !Ref PagesSecret
      Events:
        Home: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: ANY, Path: /}}
        Dashboard: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: ANY, Path: /dashboard}}
        UnderDashboard: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: ANY, Path: "/dashboard/{rest+}"}}
        Conformance: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: ANY, Path: /conformance}}
        UnderConformance: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: ANY, Path: "/conformance/{rest+}"}}
        Feedback: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: ANY, Path: /feedback}}
        UnderFeedback: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: ANY, Path: "/feedback/{rest+}"}}
        Versioning: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: ANY, Path: /versioning}}
        UnderVersioning: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: ANY, Path: "/versioning/{rest+}"}}
        UnderWidgets: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: ANY, Path: "/widgets/{rest+}"}}

  LogsFunction:
    Type: AWS::Serverless::Function
    DependsOn: ConfigCheck
    Metadata: {BuildMethod: rust-cargolambda, BuildProperties: {Binary: logs}}
    Properties:
      Description: Read-only pages on calls, conversations and health
      CodeUri: .
      Role: !GetAtt LogsRole.Arn
      LoggingConfig: {LogGroup: !Ref LogsLog}
      ReservedConcurrentExecutions: !If [CapsPages, !Ref PagesConcurrency, !Ref AWS::NoValue]
      Environment:
        Variables:
          PORTICO_SECRET_ID: !Ref PagesSecret
      Events:
        Calls: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: ANY, Path: /logs}}
        Rest: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: ANY, Path: "/logs/{rest+}"}}

  SandboxFunction:
    Type: AWS::Serverless::Function
    DependsOn: ConfigCheck
    Metadata: {BuildMethod: rust-cargolambda, BuildProperties: {Binary: sandbox}}
    Properties:
      Description: Chat with a model, as a client of the endpoint
      CodeUri: .
      Role: !GetAtt SandboxRole.Arn
      LoggingConfig: {LogGroup: !Ref SandboxLog}
      ReservedConcurrentExecutions: !If [CapsPages, !Ref PagesConcurrency, !Ref AWS::NoValue]
      Environment:
        Variables:
          PORTICO_MODEL_SECRET_ID: !Ref ModelSecretArn
          PORTICO_SECRET_ID: !Ref PagesSecret
      Events:
        Page: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: ANY, Path: /sandbox}}
        Rest: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: ANY, Path: "/sandbox/{rest+}"}}

  ControlFunction:
    Type: AWS::Serverless::Function
    DependsOn: McpFunction
    Metadata: {BuildMethod: rust-cargolambda, BuildProperties: {Binary: refresh}}
    Properties:
      Description: Takes teams' plans and writes
      CodeUri: .
      Role: !GetAtt ControlRole.Arn
      LoggingConfig: {LogGroup: !Ref RefreshLog}
      ReservedConcurrentExecutions: !If [CapsPages, !Ref PagesConcurrency, !Ref AWS::NoValue]
      Environment:
        Variables:
          PORTICO_SERVES: control
      VpcConfig: !If
        - InVpc
        - {SubnetIds: !Ref SubnetIds, SecurityGroupIds: !Ref SecurityGroupIds}
        - !Ref AWS::NoValue
      Events:
        Rest: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: ANY, Path: "/control/{rest+}"}}

  RefreshFunction:
    Type: AWS::Serverless::Function
    DependsOn: [McpFunction, DashboardFunction, LogsFunction, SandboxFunction, ControlFunction]
    Metadata: {BuildMethod: rust-cargolambda, BuildProperties: {Binary: refresh}}
    Properties:
      Description: Probes the verticals and publishes what passes
      # `portico --stack NAME` finds the stack through this name.
      FunctionName: !Sub ${AWS::StackName}-refresh
      CodeUri: .
      Timeout: 120
      Role: !GetAtt RefreshRole.Arn
      LoggingConfig: {LogGroup: !Ref RefreshLog}
      Environment:
        Variables:
          # The other functions cannot be told: the API refers to them.
          PORTICO_PUBLIC_URL: !If [HasDomain, !Sub "https://${DomainName}", !GetAtt Api.ApiEndpoint]
      VpcConfig: !If
        - InVpc
        - {SubnetIds: !Ref SubnetIds, SecurityGroupIds: !Ref SecurityGroupIds}
        - !Ref AWS::NoValue

  RefreshRule:
    Type: AWS::Events::Rule
    Properties:
      ScheduleExpression: !Ref RefreshSchedule
      Targets: [{Id: refresh, Arn: !GetAtt RefreshFunction.Arn}]

  RefreshRulePermission:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref RefreshFunction
      Principal: events.amazonaws.com
      SourceArn: !GetAtt RefreshRule.Arn

  # The next run on the schedule is the retry.
  RefreshRetries:
    Type: AWS::Lambda::EventInvokeConfig
    Properties: {FunctionName: !Ref RefreshFunction, Qualifier: $LATEST, MaximumRetryAttempts: 0}

  # A deploy ends only once a refresh has run. Each new check runs another.
  FirstPublish:
    Type: AWS::CloudFormation::CustomResource
    Properties:
      ServiceToken: !GetAtt RefreshFunction.Arn
      ServiceTimeout: 300
      Check: !Ref ConfigCheck
      DomainName: !Ref DomainName

  # What each function may do. checks/lambda compares the DynamoDB actions with those it makes.

  CheckRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: {Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}
      ManagedPolicyArns:
        - !If [InVpc, !Sub "arn:${AWS::Partition}:iam::aws:policy/service-role/AWSLambdaVPCAccessExecutionRole", !Ref AWS::NoValue]
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt RefreshLog.Arn
              - Effect: Allow
                Action: secretsmanager:GetSecretValue
                Resource: !If [MakesSecret, !Ref Secret, !Ref SecretArn]
              - Effect: Allow
                Action: kms:Decrypt
                Resource: "*"
                Condition: {StringEquals: {"kms:EncryptionContext:SecretARN": !If [MakesSecret, !Ref Secret, !Ref SecretArn]}}
              - Effect: Allow
                Action: [secretsmanager:GetSecretValue, secretsmanager:PutSecretValue]
                Resource: !Ref PagesSecret
              - Effect: Allow
                Action: [dynamodb:BatchGetItem, dynamodb:GetItem]
                Resource: !If [MakesControlTable, !GetAtt ControlTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ControlTableName}"]

  McpRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: {Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}
      ManagedPolicyArns:
        - !Ref ReadSecretPolicy
        - !If [SignsRequests, !Ref CallVerticalsPolicy, !Ref AWS::NoValue]
        - !If [InVpc, !Sub "arn:${AWS::Partition}:iam::aws:policy/service-role/AWSLambdaVPCAccessExecutionRole", !Ref AWS::NoValue]
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt McpLog.Arn
              - Effect: Allow
                Action: [dynamodb:BatchGetItem, dynamodb:GetItem]
                Resource: !If [MakesControlTable, !GetAtt ControlTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ControlTableName}"]
              - Effect: Allow
                Action: [dynamodb:BatchWriteItem, dynamodb:PutItem, dynamodb:UpdateItem]
                Resource: !If [MakesTelemetryTable, !GetAtt TelemetryTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${TelemetryTableName}"]
              - Effect: Allow
                Action: [dynamodb:DeleteItem, dynamodb:GetItem, dynamodb:Query]
                Resource: !If [MakesTelemetryTable, !GetAtt TelemetryTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${TelemetryTableName}"]
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["SESSION#*"]}}

  RefreshRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: {Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}
      ManagedPolicyArns:
        - !Ref ReadSecretPolicy
        - !If [SignsRequests, !Ref CallVerticalsPolicy, !Ref AWS::NoValue]
        - !If [InVpc, !Sub "arn:${AWS::Partition}:iam::aws:policy/service-role/AWSLambdaVPCAccessExecutionRole", !Ref AWS::NoValue]
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt RefreshLog.Arn
              - Effect: Allow
                Action: [secretsmanager:GetSecretValue, secretsmanager:PutSecretValue]
                Resource: !Ref PagesSecret
              - Effect: Allow
                Action: [dynamodb:BatchGetItem, dynamodb:BatchWriteItem, dynamodb:DeleteItem, dynamodb:GetItem, dynamodb:PutItem, dynamodb:Query, dynamodb:Scan, dynamodb:UpdateItem]
                Resource: !If [MakesControlTable, !GetAtt ControlTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ControlTableName}"]
              - Effect: Allow
                Action: [dynamodb:DeleteItem, dynamodb:Query]
                Resource: !If [MakesTelemetryTable, !GetAtt TelemetryTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${TelemetryTableName}"]
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["SESSION#*"]}}
              # To move the minute rollups of a past hour into one item.
              - Effect: Allow
                Action: [dynamodb:DeleteItem, dynamodb:PutItem]
                Resource: !If [MakesTelemetryTable, !GetAtt TelemetryTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${TelemetryTableName}"]
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["M#*", "H#*"]}}
              # To read those, and to tell a team that its calls fail.
              - Effect: Allow
                Action: [dynamodb:Query]
                Resource:
                  - !If [MakesTelemetryTable, !GetAtt TelemetryTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${TelemetryTableName}"]
                  - !If [MakesTelemetryTable, !Sub "${TelemetryTable.Arn}/index/*", !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${TelemetryTableName}/index/*"]

  ControlRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: {Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}
      ManagedPolicyArns:
        - !Ref ReadSecretPolicy
        - !If [SignsRequests, !Ref CallVerticalsPolicy, !Ref AWS::NoValue]
        - !If [InVpc, !Sub "arn:${AWS::Partition}:iam::aws:policy/service-role/AWSLambdaVPCAccessExecutionRole", !Ref AWS::NoValue]
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt RefreshLog.Arn
              - Effect: Allow
                Action: [dynamodb:BatchGetItem, dynamodb:BatchWriteItem, dynamodb:GetItem, dynamodb:PutItem, dynamodb:Query, dynamodb:UpdateItem]
                Resource: !If [MakesControlTable, !GetAtt ControlTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ControlTableName}"]

  DashboardRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: {Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}
      ManagedPolicyArns: [!Ref PagesPolicy]
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt DashboardLog.Arn
              - Effect: Allow
                Action: [dynamodb:BatchGetItem, dynamodb:GetItem, dynamodb:Query]
                Resource: !If [MakesControlTable, !GetAtt ControlTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ControlTableName}"]
              - Effect: Allow
                Action: [dynamodb:Query]
                Resource:
                  - !If [MakesTelemetryTable, !GetAtt TelemetryTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${TelemetryTableName}"]
                  - !If [MakesTelemetryTable, !Sub "${TelemetryTable.Arn}/index/*", !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${TelemetryTableName}/index/*"]

  LogsRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: {Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}
      ManagedPolicyArns: [!Ref PagesPolicy]
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt LogsLog.Arn
              - Effect: Allow
                Action: [dynamodb:BatchGetItem, dynamodb:GetItem]
                Resource: !If [MakesControlTable, !GetAtt ControlTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ControlTableName}"]
              - Effect: Allow
                Action: [dynamodb:Query]
                Resource:
                  - !If [MakesTelemetryTable, !GetAtt TelemetryTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${TelemetryTableName}"]
                  - !If [MakesTelemetryTable, !Sub "${TelemetryTable.Arn}/index/*", !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${TelemetryTableName}/index/*"]

  SandboxRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: {Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}
      ManagedPolicyArns: [!Ref PagesPolicy]
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt SandboxLog.Arn
              - Effect: Allow
                Action: [dynamodb:BatchGetItem, dynamodb:GetItem]
                Resource: !If [MakesControlTable, !GetAtt ControlTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ControlTableName}"]
              - !If
                - HasModelSecret
                - {Effect: Allow, Action: secretsmanager:GetSecretValue, Resource: !Ref ModelSecretArn}
                - !Ref AWS::NoValue
              - !If
                - HasModelSecret
                - Effect: Allow
                  Action: kms:Decrypt
                  Resource: "*"
                  Condition: {StringEquals: {"kms:EncryptionContext:SecretARN": !Ref ModelSecretArn}}
                - !Ref AWS::NoValue

  # Where SecretArn changes, the live functions keep their access until the new one has passed the check.
  ReadSecretPolicy:
    Type: AWS::IAM::ManagedPolicy
    DependsOn: ConfigCheck
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: secretsmanager:GetSecretValue
            Resource: !If [MakesSecret, !Ref Secret, !Ref SecretArn]
          # For a secret under a key of your own.
          - Effect: Allow
            Action: kms:Decrypt
            Resource: "*"
            Condition: {StringEquals: {"kms:EncryptionContext:SecretARN": !If [MakesSecret, !Ref Secret, !Ref SecretArn]}}

  PagesPolicy:
    Type: AWS::IAM::ManagedPolicy
    DependsOn: ConfigCheck
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: secretsmanager:GetSecretValue
            Resource: !Ref PagesSecret
          # The keys that sign what verticals are sent.
          - Effect: Deny
            Action: dynamodb:*
            Resource: "*"
            Condition: {"ForAnyValue:StringEquals": {"dynamodb:LeadingKeys": [SIGNING]}}

  CallVerticalsPolicy:
    Type: AWS::IAM::ManagedPolicy
    Condition: SignsRequests
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          Effect: Allow
          Action: [execute-api:Invoke, lambda:InvokeFunction, lambda:InvokeFunctionUrl]
          Resource: !Ref VerticalArns

  PagesSecret:
    Type: AWS::SecretsManager::Secret
    Properties:
      Description: Portico's own copy of its secret, without the verticals' credentials. Do not edit it
      SecretString: "{}"

  # What outlives the stack

  ControlTable:
    Type: AWS::DynamoDB::Table
    Condition: MakesControlTable
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
      KeySchema: [{AttributeName: pk, KeyType: HASH}, {AttributeName: sk, KeyType: RANGE}]
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}

  TelemetryTable:
    Type: AWS::DynamoDB::Table
    Condition: MakesTelemetryTable
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
        - {AttributeName: cv, AttributeType: S}
        - {AttributeName: fk, AttributeType: S}
        - {AttributeName: rq, AttributeType: S}
      KeySchema: [{AttributeName: pk, KeyType: HASH}, {AttributeName: sk, KeyType: RANGE}]
      GlobalSecondaryIndexes:
        - IndexName: by-conversation
          KeySchema: [{AttributeName: cv, KeyType: HASH}, {AttributeName: sk, KeyType: RANGE}]
          Projection: {ProjectionType: ALL}
        - IndexName: by-failure
          KeySchema: [{AttributeName: fk, KeyType: HASH}, {AttributeName: sk, KeyType: RANGE}]
          Projection: {ProjectionType: ALL}
        - IndexName: by-request
          KeySchema: [{AttributeName: rq, KeyType: HASH}, {AttributeName: sk, KeyType: RANGE}]
          Projection: {ProjectionType: ALL}
      TimeToLiveSpecification: {AttributeName: exp, Enabled: true}

  Secret:
    Type: AWS::SecretsManager::Secret
    Condition: MakesSecret
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Description: Signs Portico's access tokens, and holds the variables of its config
      # Changing this block makes a new value, without the keys that operators have added.
      GenerateSecretString:
        SecretStringTemplate: "{}"
        GenerateStringKey: PORTICO_SECRET
        PasswordLength: 64
        ExcludePunctuation: true

  # Logs and alarms. docs/operating.md has an entry for each alarm.

  McpLog: {Type: AWS::Logs::LogGroup, Properties: {RetentionInDays: !Ref LogRetentionDays}}
  RefreshLog: {Type: AWS::Logs::LogGroup, Properties: {RetentionInDays: !Ref LogRetentionDays}}
  DashboardLog: {Type: AWS::Logs::LogGroup, Properties: {RetentionInDays: !Ref LogRetentionDays}}
  LogsLog: {Type: AWS::Logs::LogGroup, Properties: {RetentionInDays: !Ref LogRetentionDays}}
  SandboxLog: {Type: AWS::Logs::LogGroup, Properties: {RetentionInDays: !Ref LogRetentionDays}}

  AlarmTopic:
    Type: AWS::SNS::Topic

  AlarmSubscription:
    Type: AWS::SNS::Subscription
    Condition: HasAlarmEmail
    Properties: {TopicArn: !Ref AlarmTopic, Protocol: email, Endpoint: !Ref AlarmEmail}

  VerticalErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Verticals failed 10 or more calls in each of two 5-minute periods.
      Namespace: !Sub Portico/${AWS::StackName}
      MetricName: VerticalErrors
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 2
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 10
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

  StaleRefreshAlarm:
    Type: AWS::CloudWatch::Alarm
    DependsOn: FirstPublish
    Properties:
      AlarmDescription: No refresh has succeeded for 15 minutes.
      Namespace: !Sub Portico/${AWS::StackName}
      MetricName: Refreshes
      Statistic: Sum
      Period: 900
      EvaluationPeriods: 1
      ComparisonOperator: LessThanThreshold
      Threshold: 1
      TreatMissingData: breaching
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

  ServerErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The API answered 5 or more requests with a 5xx status in 5 minutes.
      Namespace: AWS/ApiGateway
      MetricName: 5xx
      Dimensions: [{Name: ApiId, Value: !Ref Api}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 5
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

  LostRecordsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Call records did not reach the store. They are in the endpoint's log.
      Namespace: !Sub Portico/${AWS::StackName}
      MetricName: LostRecords
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

Outputs:
  ConnectorUrl:
    Description: The URL to give ChatGPT or Claude
    Value: !If [HasDomain, !Sub "https://${DomainName}/mcp", !Sub "${Api.ApiEndpoint}/mcp"]
  DashboardUrl:
    Description: Sign in with a token from `portico token --stack NAME`
    Value: !If [HasDomain, !Sub "https://${DomainName}/dashboard", !Sub "${Api.ApiEndpoint}/dashboard"]
  LogsUrl:
    Description: Live calls, for reviewers
    Value: !If [HasDomain, !Sub "https://${DomainName}/logs", !Sub "${Api.ApiEndpoint}/logs"]
  DomainTarget:
    Condition: HasDomain
    Description: The target of the custom domain's CNAME or alias record
    Value: !GetAtt Domain.RegionalDomainName
  SecretId:
    Description: The secret that holds the config's variables
    Value: !If [MakesSecret, !Ref Secret, !Ref SecretArn]
  ControlTableInUse:
    Description: With the next one and SecretId, what a new stack needs to take this one's place
    Value: !If [MakesControlTable, !Ref ControlTable, !Ref ControlTableName]
  TelemetryTableInUse:
    Value: !If [MakesTelemetryTable, !Ref TelemetryTable, !Ref TelemetryTableName]
  EndpointLogGroup:
    Description: One line for each call
    Value: !Ref McpLog
  AlarmTopicArn:
    Description: Where the alarms go
    Value: !Ref AlarmTopic

using Ambit.Tests;

switch (args)
{
    case ["test", string ambit, string headers, .. string[] filter] when filter.Length <= 1:
        Server.Program = ambit;
        NativeTests.Headers = headers;
        return Runner.Run(filter.FirstOrDefault() ?? "");
    case ["scenario"]:
        Scenario.Run();
        return 0;
    case ["play", string address, string ending]:
        return RecoveryTests.Play(address, ending);
    case ["bench"]:
        Contender.Run();
        return 0;
    case ["serve", string ambit, .. string[] command] when command.Length > 0:
        Server.Program = ambit;
        return Server.RunBeside(command);
    default:
        Console.Error.WriteLine("Usage: test AMBIT HEADERS [FILTER] | scenario | play ADDRESS ENDING | bench | serve AMBIT COMMAND...");
        return 2;
}

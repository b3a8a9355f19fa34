// SPDX-License-Identifier: MIT
pragma solidity 0.8.30;

interface Usdc {
    function transferFrom(address from, address to, uint256 amount) external returns (bool);
}

/// Moves USDC and logs as P2Flux's contracts do. It checks no signature, so it is for a sandbox only.
contract Payments {
    Usdc constant USDC = Usdc(0x036CbD53842c5426634e7929541eC2318f3dCF7e);
    address constant TREASURY = address(0xFEE);

    struct Payment {
        bytes32 id;
        address payer;
        address merchant;
        uint256 net;
        uint256 fee;
        uint256 flatFee;
        uint256 gasCost;
        uint256 period;
    }

    struct Call {
        address target;
        bytes data;
    }

    event Paid(bytes32 indexed ref, address indexed recipient, address indexed token, uint256 net, uint256 fee);
    event PaymentSettled(bytes32 indexed paymentId);
    event SponsoredPaid(
        bytes32 indexed ref, address indexed recipient, address indexed payer,
        uint256 net, uint256 fee, uint256 networkFee, uint256 fixedNetworkFee
    );
    event SubscriptionCharged(
        bytes32 indexed subscriptionId, address indexed payer, address indexed recipient,
        uint256 periodIndex, uint256 net, uint256 fee, uint256 networkFee, uint256 gasReimbursement
    );

    function pay(Payment calldata p) external {
        collect(p);
        emit Paid(p.id, p.merchant, address(USDC), p.net, p.fee);
        emit PaymentSettled(keccak256(abi.encode(p)));
    }

    function paySponsored(Payment calldata p) external {
        collect(p);
        emit SponsoredPaid(p.id, p.merchant, p.payer, p.net, p.fee, p.gasCost, p.flatFee);
    }

    function charge(Payment calldata p) external {
        collect(p);
        emit SubscriptionCharged(p.id, p.payer, p.merchant, p.period, p.net, p.fee, p.flatFee, p.gasCost);
    }

    /// Puts several calls in one receipt.
    function batch(Call[] calldata calls) external {
        for (uint256 i = 0; i < calls.length; i++) {
            (bool succeeded,) = calls[i].target.call(calls[i].data);
            require(succeeded, "a call in the batch failed");
        }
    }

    function collect(Payment calldata p) private {
        USDC.transferFrom(p.payer, p.merchant, p.net);
        uint256 fees = p.fee + p.flatFee + p.gasCost;
        if (fees > 0) USDC.transferFrom(p.payer, TREASURY, fees);
    }
}
